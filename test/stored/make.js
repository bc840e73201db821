/** Writes this version's fixtures, from `millrace dev` and from a stack on the test bed. Both are stopped in mid-work. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import { remoteOperations } from '../../dist/src/api/client.js';
import { parseDuration } from '../../dist/src/core/time/duration.js';
import { offlineEnvironment } from '../aws/bed/account.js';
import { startBed } from '../aws/bed/bed.js';
import { openClock } from '../aws/bed/clock.js';
import { inRepo, openScratch } from '../aws/bed/project.js';
import { FIXTURES, saveDump, TEMPLATES } from './dump.js';
import { readHistory } from './history.js';
import { BEGINS_AT, playScenario } from './scenario.js';

const POLL_MS = 100;
const PATIENCE_MS = 120_000;

async function until(condition) {
  for (const since = Date.now(); !(await condition()); await delay(POLL_MS))
    if (Date.now() - since > PATIENCE_MS) throw new Error(`It never came about: ${condition}`);
}

/** Plays the scenario, and keeps what the API then says. */
async function play(into, api, advance) {
  const ids = await playScenario({ api, until, advance });
  mkdirSync(into, { recursive: true });
  writeFileSync(join(into, 'answers.json'), `${JSON.stringify({ ids, history: await readHistory(api) })}\n`);
}

async function makeLocal(into, cwd, home) {
  const clock = openClock(scratch.folder(), Date.parse(BEGINS_AT));
  const env = { ...process.env, ...clock.environment, USER: 'operator' };
  const dev = spawn(process.execPath, [inRepo('bin/millrace.js'), 'dev', '--port', '0', '--home', home], {
    cwd,
    env,
  });
  const closed = once(dev, 'close');
  let said = '';
  dev.stderr.on('data', (text) => (said += text));
  try {
    await until(() => said.includes('Scheduling'));
    const api = remoteOperations(/http:[/\d.:]+/.exec(said)[0], {});
    await play(into, api, (duration) => clock.advance(parseDuration(duration)));
  } finally {
    dev.kill('SIGKILL');
    await closed;
    clock.close();
  }
  // The same records, without the write-ahead log and the free pages.
  new Database(join(home, 'state.db')).exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE);');
  cpSync(home, join(into, 'state'), { recursive: true, filter: (path) => !/-(wal|shm)$/.test(path) });
}

async function makeAws(into, project) {
  const bed = await startBed(project, { now: BEGINS_AT });
  try {
    await play(into, bed.api, async (duration) => {
      await bed.settle();
      bed.advance(duration);
      await bed.tick();
    });
    const [TableName, Bucket] = ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'].map(
      (type) => bed.stack.one(type).Ref,
    );
    await saveDump(into, { ...bed.sdk(), TableName, Bucket });
    return bed.assembly.template;
  } finally {
    await bed.close();
  }
}

Object.assign(process.env, offlineEnvironment());
const scratch = openScratch();
try {
  const [project, made] = [scratch.folder(), scratch.folder()];
  cpSync(inRepo('test/stored/project'), project, { recursive: true });
  await makeLocal(join(made, 'local'), project, scratch.folder());
  const template = await makeAws(join(made, 'aws'), project);
  const { version } = JSON.parse(readFileSync(inRepo('package.json'), 'utf8'));
  const kept = join(FIXTURES, version);
  rmSync(kept, { recursive: true, force: true });
  cpSync(made, kept, { recursive: true });
  writeFileSync(join(TEMPLATES, `${version}.json.gz`), gzipSync(JSON.stringify(template)));
  console.log(`Wrote ${kept}`);
} finally {
  scratch.remove();
}
