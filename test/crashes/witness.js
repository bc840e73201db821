/** Looks at a pipeline's folder from outside, and compares it with that of a run which nothing disturbed. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { limits } from '../../dist/src/core/base/limits.js';
import { readTryLog } from '../../dist/src/engine/queries/logs.js';
import { loadJson } from '../../dist/src/engine/records/payloads.js';
import { runsOf } from '../../dist/src/engine/records/runs.js';
import { taskRecords } from '../../dist/src/engine/records/tasks.js';
import { folderBlobs } from '../../dist/src/local/folder-blobs.js';
import { sqliteTable } from '../../dist/src/local/sqlite-table.js';
import { PARENTS } from './pipeline.js';

const namesIn = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : []);

function partitionsOf({ root }) {
  const names = namesIn(join(root, 'data')).filter((name) => /^(rows|total)\//.test(name));
  return new Map(names.map((name) => [name, fs.readFileSync(join(root, 'data', name), 'utf8')]));
}

/** A kill can lose a task two tries: one with its process, and one with the engine. Too many in a row rightly fail it. */
function isAtItsLimit({ tries }) {
  const lost = tries.length - 1 - tries.findLastIndex(({ outcome }) => outcome?.kind === 'succeeded');
  return lost + 2 >= limits.lostTries;
}

/** It reads a copy, so that the next engine is the first to open what a crash has left. */
async function recordsOf({ root, journal }) {
  const copy = `${journal}.db`;
  for (const end of ['', '-wal', '-shm']) fs.rmSync(copy + end, { force: true });
  for (const end of ['', '-wal']) {
    const file = join(root, `.millrace/state.db${end}`);
    if (fs.existsSync(file)) fs.copyFileSync(file, copy + end);
  }
  const db = new Database(copy);
  assert.deepEqual(db.prepare('PRAGMA integrity_check').raw().all(), [['ok']]);
  const rows = db
    .prepare("SELECT part, body FROM records WHERE part LIKE 'task#%' ORDER BY part")
    .raw()
    .all();
  db.close();
  const records = rows.map(([part, body]) => ({
    run: /\d{8}T0000Z/.exec(part)[0],
    ...JSON.parse(body).value,
  }));
  const failures = records.flatMap(({ tries }) => tries.filter(({ outcome }) => outcome?.kind === 'failed'));
  const atItsLimit = records.findLast(isAtItsLimit)?.run;

  const [table, blobs] = [sqliteTable(copy), folderBlobs(join(root, '.millrace/blobs'))];
  const [states, successes] = [new Map(), new Map()];
  for await (const run of runsOf(table, 'days')) {
    states.set(run.id, run.status.state);
    for (const task of Object.keys(PARENTS)) {
      const ref = { dag: 'days', run: run.id, task };
      const record = (await taskRecords.read(table, ref))?.value;
      const own = record?.tries.at(-1);
      if (own?.outcome?.kind !== 'succeeded') continue;
      const { text } = await readTryLog({ blobs }, { ref, number: own.number, own }, 0);
      successes.set(`${run.id} ${task}`, { output: await loadJson(blobs, record.output), log: text });
    }
  }
  table.close();
  return { states, successes, failures, atItsLimit };
}

export async function resultOf(pipeline) {
  return { partitions: partitionsOf(pipeline), ...(await recordsOf(pipeline)) };
}

/** Its checks are for moments when no engine is running. */
export function witnessOf(pipeline, expected, { diskFills, logsDiffer } = {}) {
  let recorded = new Map();
  let callsSeen = 0;

  async function checkSoFar() {
    const found = await resultOf(pipeline);
    assert.deepEqual(found.failures, [], "A fault that was no task's own has failed a try.");
    for (const [name, text] of found.partitions)
      assert.equal(text, expected.partitions.get(name), `The partition ${name} is torn.`);
    for (const [call, result] of found.successes) {
      // An engine that must stop with the disk full keeps a task's success, and says what its log lacks.
      if (logsDiffer || (diskFills && result.log.includes('could not be saved')))
        result.log = expected.successes.get(call).log;
      assert.deepEqual(result, expected.successes.get(call), `${call} has a wrong output or log.`);
    }
    for (const call of recorded.keys())
      assert.ok(found.successes.has(call), `The success of ${call} is lost.`);
    for (const call of pipeline.calls().slice(callsSeen)) {
      const [run, task] = call.split(' ');
      assert.ok(!recorded.has(`${run} ${task}`), `${call} ran again after its success was recorded.`);
      for (const parent of PARENTS[task])
        assert.ok(found.successes.has(`${run} ${parent}`), `${call} began, but its parent has no success.`);
      callsSeen++;
    }
    recorded = found.successes;
    return found;
  }

  return {
    checkSoFar,
    async checkEnd() {
      assert.deepEqual(await checkSoFar(), expected);
      assert.deepEqual(namesIn(join(pipeline.root, 'data/.staging')), []);
    },
  };
}
