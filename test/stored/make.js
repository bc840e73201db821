/** Writes this version's fixtures, from `millrace dev` and from a stack on the test bed. Both are stopped in mid-work. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { remoteOperations } from '../../dist/src/api/client.js';
import { dynamoTable } from '../../dist/src/aws/dynamo-table.js';
import { parseDuration } from '../../dist/src/core/time/duration.js';
import { variableRecords } from '../../dist/src/engine/records/variables.js';
import { offlineEnvironment } from '../aws/bed/account.js';
import { startBed } from '../aws/bed/bed.js';
import { openClock } from '../aws/bed/clock.js';
import { inRepo, openScratch } from '../aws/bed/project.js';
import { FIXTURES, saveDump, TEMPLATES } from './dump.js';
import { readHistory } from './history.js';
import { copyProject } from './projects.js';
import { relocate } from './relocate.js';
import { playDataScenario } from './scenario-data.js';
import { BEGINS_AT, playScenario } from './scenario.js';

const POLL_MS = 100;
const PATIENCE_MS = 120_000;
const { version } = JSON.parse(readFileSync(inRepo('package.json'), 'utf8'));

async function until(condition) {
  for (const since = Date.now(); !(await condition()); await delay(POLL_MS))
    if (Date.now() - since > PATIENCE_MS) throw new Error(`It never came about: ${condition}`);
}

function withEdition(edition, project) {
  writeFileSync(join(project, 'edition.js'), `export const EDITION = ${edition};\n`);
  return project;
}

const firstEdition = (place) => withEdition(1, copyProject(version, place, scratch.folder()));

/** Plays the scenario, and keeps what the API then says. */
async function play(into, site) {
  await playDataScenario({ ...site, until });
  const ids = await playScenario({ ...site, until });
  const history = await readHistory(site.api);
  mkdirSync(into, { recursive: true });
  writeFileSync(join(into, 'answers.json'), `${JSON.stringify({ ids, history })}\n`);
}

async function makeLocal(into) {
  const [cwd, home, made] = [firstEdition('local'), scratch.folder(), scratch.folder()];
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
    await play(made, {
      api,
      advance: (duration) => clock.advance(parseDuration(duration)),
      async edit() {
        withEdition(2, cwd);
        await until(async () => JSON.stringify(await api.getGraph({ dag: 'edited' })).includes('download'));
      },
      ownDag: 'python',
    });
  } catch (error) {
    console.error(said);
    throw error;
  } finally {
    dev.kill('SIGKILL');
    await closed;
    clock.close();
  }
  cpSync(home, join(made, 'state'), { recursive: true });
  relocate(made, { [cwd]: '/project', [inRepo('dist')]: '/millrace/dist' });
  cpSync(made, into, { recursive: true, filter: (path) => !/-(wal|shm)$/.test(path) });
}

async function makeAws(into) {
  const project = firstEdition('aws');
  const bed = await startBed(project, { now: BEGINS_AT });
  async function push(cwd, ...args) {
    const { code, stderr } = await bed.exec('bin/millrace.js', ['push', '--url', bed.url, ...args], { cwd });
    if (code !== 0) throw new Error(stderr);
  }
  try {
    await play(into, {
      api: bed.api,
      async advance(duration) {
        await bed.settle();
        bed.advance(duration);
        await bed.tick();
      },
      async edit() {
        await push(withEdition(2, project), '--note', 'Rename a task');
        const billing = scratch.folder();
        cpSync(inRepo('test/stored/added/0.2.0/billing'), billing, { recursive: true });
        await push(billing, '--project', 'billing');
      },
      ownDag: 'invoices',
    });
    const [TableName, Bucket] = ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'].map(
      (type) => bed.stack.one(type).Ref,
    );
    // Only a task of Airflow's sets a Variable, and the fixtures do without Airflow.
    const body = variableRecords.encode({ value: '42' });
    await dynamoTable(bed.sdk().dynamodb, TableName).put({
      ...variableRecords.keyOf('cursor'),
      version: 1,
      body,
    });
    await saveDump(into, { ...bed.sdk(), TableName, Bucket });
    return bed.assembly.template;
  } finally {
    await bed.close();
  }
}

Object.assign(process.env, offlineEnvironment());
const scratch = openScratch();
try {
  const made = scratch.folder();
  await makeLocal(join(made, 'local'));
  const template = await makeAws(join(made, 'aws'));
  const kept = join(FIXTURES, version);
  rmSync(kept, { recursive: true, force: true });
  cpSync(made, kept, { recursive: true });
  writeFileSync(join(TEMPLATES, `${version}.json.gz`), gzipSync(JSON.stringify(template)));
  console.log(`Wrote ${kept}`);
} finally {
  scratch.remove();
}
