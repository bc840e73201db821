/** How long `stale` takes after one day is restated, and what it reads, with a short history and with a long one. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { blankRun } from '../dist/src/core/run/run.js';
import { DAY, MINUTE } from '../dist/src/core/time/duration.js';
import { keyAt } from '../dist/src/core/time/timeline.js';
import { clear } from '../dist/src/engine/commands/amend.js';
import { deploy } from '../dist/src/engine/commands/deploy.js';
import { listStale } from '../dist/src/engine/queries/stale.js';
import { readDag } from '../dist/src/engine/reads/known-dag.js';
import { runRecords } from '../dist/src/engine/records/runs.js';
import { itemsOf } from '../dist/src/engine/store/page.js';
import { dag } from '../dist/src/index.js';
import { sqliteTable } from '../dist/src/local/sqlite-table.js';
import { prepareCode, releaseOfCode } from '../dist/src/testing/test-code.js';
import { virtualEngine } from '../dist/src/testing/virtual-engine.js';

const TODAY = Date.parse('2030-01-01');
const CHAINS = 50;
const ROUNDS = 5;

/** A load, a daily total, a window of seven days, and a report that waits for that. */
function chainOf(name, start) {
  const daily = (id, build) => dag(`${name}_${id}`, { schedule: '@daily', start, catchup: 'latest' }, build);
  const task = (options) => (d) => d.task('t', options, () => undefined);
  return [
    daily('load', task({ writes: `${name}_rows` })),
    daily('day', task({ reads: `${name}_rows`, writes: `${name}_days` })),
    daily('week', task({ reads: { dataset: `${name}_days`, window: '7d' } })),
    daily('report', (d) => task({ after: d.wait('week', { dag: `${name}_week` }) })(d)),
  ];
}

/** Writes a finished run for each day but the last, which the engine runs. */
async function plantHistory(table, graph, days) {
  for (let start = TODAY - days * DAY; start < TODAY - DAY; start += DAY) {
    const interval = { start, end: start + DAY, zone: 'UTC' };
    const at = interval.end;
    const run = blankRun(graph, keyAt(start), interval, { id: 'bench', origin: 'schedule', at });
    run.status = { state: 'success', startedAt: at, endedAt: at };
    run.phases = 's'.repeat(graph.spec.tasks.length);
    await runRecords.add(table, { dag: run.dag, run: run.id }, run);
  }
}

/** Repeats in SQLite each change that the engine makes in memory. Returns a function that waits for those. */
function mirror(table, copy) {
  let latest;
  for (const change of ['put', 'delete']) {
    const own = table[change];
    table[change] = async (...details) => {
      const done = await own(...details);
      if (done) latest = copy[change](...details);
      return done;
    };
  }
  return () => latest;
}

async function timeStale(engine, table) {
  let read = 0;
  const counted = (name) => async (asked) => {
    const found = await table[name](asked);
    read += Array.isArray(found) ? found.length : 1;
    return found;
  };
  const counting = { ...table, get: counted('get'), getMany: counted('getMany'), range: counted('range') };
  const times = [];
  let results;
  for (let round = 0; round < ROUNDS; round++) {
    const began = performance.now();
    results = await itemsOf(({ cursor }) => listStale({ ...engine, table: counting }, { cursor }));
    times.push(performance.now() - began);
  }
  return { results: results.length, 'records read': read / ROUNDS, 'slowest (ms)': Math.max(...times) };
}

async function withHistory(days, folder) {
  const start = new Date(TODAY - days * DAY).toISOString().slice(0, 10);
  const names = Array.from({ length: CHAINS }, (_, at) => `c${at}`);
  const code = prepareCode(
    names.flatMap((name) => chainOf(name, start)),
    {},
  );
  const around = { now: TODAY, slots: Infinity, secrets: {}, data: folder, scratch: folder };
  const { engine, runUntil } = virtualEngine({ ...around, settings: code.settings, code: () => code });
  const table = sqliteTable(join(folder, `${days}.db`));
  const copied = mirror(engine.table, table);
  for (const graph of code.graphs) await plantHistory(engine.table, graph, days).then(copied);
  await deploy(engine, code.graphs, releaseOfCode(code));
  await runUntil(TODAY + MINUTE);

  const figures = {};
  for (const restated of [names.slice(0, 1), names]) {
    const id = keyAt(TODAY - Math.floor(days / 2) * DAY);
    for (const name of restated) await clear(engine, await readDag(engine, `${name}_load`), { id });
    await runUntil(engine.clock.now() + MINUTE).then(copied);
    for (const [what, value] of Object.entries(await timeStale(engine, table)))
      figures[`${days} days, one restated in ${restated.length} of the chains: ${what}`] = value;
  }
  await table.close();
  return figures;
}

async function stale() {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-bench-'));
  try {
    return { ...(await withHistory(1826, folder)), ...(await withHistory(30, folder)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const benchmarks = { stale };
