import { expect, test } from 'vitest';
import { sliceRef } from '../../src/core/run/mapping.ts';
import { cancel, clear } from '../../src/engine/commands/amend.ts';
import { trigger } from '../../src/engine/commands/trigger.ts';
import { worthKeeping } from '../../src/engine/effects/run-events.ts';
import { readDag } from '../../src/engine/reads/known-dag.ts';
import { runRecords } from '../../src/engine/records/runs.ts';
import { changeRun } from '../../src/engine/runs/change-run.ts';
import { partitions } from '../../src/engine/store/keys.ts';
import { stepDag } from '../../src/engine/steps/step-dag.ts';
import { stepRun } from '../../src/engine/steps/step-run.ts';
import { dag } from '../../src/index.ts';
import { deployedEngine, deployGraphs } from '../support/deployed-engine.js';
import { begin, daily, fail, FIRST, firstRun, ok, takes, taskStates } from './helpers.js';

const later = (sim, minutes) => sim.until(new Date(sim.now().getTime() + minutes * 60_000));

test('a later task of a group, cleared with the maker of its list, runs once that has ended', async () => {
  const sim = await begin(
    daily({}, (d) => {
      const each = d.task('list', () => [1, 2]);
      d.group('g', { each }, (g) => g.task('b', { after: g.task('a', ok) }, (ctx) => ctx.try));
    }),
  );
  await sim.clear('d', { ...FIRST, tasks: 'list,g.b' });
  await later(sim, 1);
  expect((await firstRun(sim)).tasks['g.b']).toMatchObject({ state: 'success', output: [2, 2] });
});

test('a clear of a later task of a group asks for the list, if a backfill had left that out', async () => {
  const sim = await begin(
    daily({ startPaused: true }, (d) => {
      const each = d.task('list', () => [1, 2]);
      d.group('g', { each }, (g) => g.task('b', { after: g.task('a', ok), rule: 'all_done' }, ok));
    }),
  );
  await sim.backfill('d', { from: FIRST.date, to: FIRST.date, tasks: 'g.a,g.b', ignoreDependencies: true });
  await later(sim, 10);
  await sim.clear('d', { ...FIRST, tasks: 'g.b' });
  await later(sim, 10);
  expect((await firstRun(sim)).tasks.list.state).toBe('success');
  expect((await firstRun(sim)).state).toBe('failed');
});

test.each([
  ['waits for its list again', 5, 'pending'],
  ['is then skipped by its rule', 60, 'skipped'],
])('no further item starts while a task that was cleared in part %s', async (_, minutes, state) => {
  const started = [];
  const sim = await begin(
    daily({}, (d) => {
      const each = d.task('list', (ctx) =>
        ctx.try === 1 ? [0, 1, 2] : ctx.sleep('9m').then(() => ctx.skip()),
      );
      d.task('load', { each, maxActiveItems: 1 }, (ctx) => (started.push(ctx.item), ctx.sleep('2m')));
    }),
  );
  await sim.clear('d', { ...FIRST, tasks: 'load', item: 2, upstream: true });
  await later(sim, minutes);
  expect(started).toEqual([0]);
  expect((await firstRun(sim)).tasks.load).toMatchObject({ state, items: { success: 1, [state]: 2 } });
});

test('items keep their results through two renames, of which the second forgets the first', async () => {
  const ran = [];
  const version = ([id, ...renamedFrom], bad) =>
    daily({}, (d) => {
      d.task('other', ok);
      d.task(id, { each: [1, 2], renamedFrom }, ({ item }) => (ran.push(item), item === bad ? fail() : item));
    });
  const sim = await begin(version(['a'], 2));
  for (const [ids, selection] of [
    [['b', 'a'], { tasks: 'other' }],
    [['c', 'b'], { failed: true }],
  ]) {
    await sim.deploy([version(ids)]);
    await sim.clear('d', { ...FIRST, ...selection });
    await later(sim, 1);
  }
  expect([ran, (await firstRun(sim)).tasks.c.output]).toEqual([
    [1, 2, 2],
    [1, 2],
  ]);
});

test.each([
  ['loses', [1], undefined],
  ['gains', undefined, [1]],
])('a task that %s its each starts only once its earlier job is cancelled', async (_, first, second) => {
  const seen = [];
  const version = (each, isDone) =>
    daily({}, (d) => {
      d.job(
        'load',
        { each },
        {
          start: () => seen.push('start'),
          check: () => isDone,
          cancel: (ctx) => ctx.sleep('30s').then(() => void seen.push('cancelled')),
        },
      );
    });
  const sim = await begin(version(first, false));
  await sim.cancel('d', FIRST);
  await sim.deploy([version(second, true)]);
  await sim.clear('d', FIRST);
  await later(sim, 10);
  expect([seen, await taskStates(sim)]).toEqual([['start', 'cancelled', 'start'], { load: 'success' }]);
});

const REF = { dag: 'd', run: 'r' };
const START = Date.parse('2024-01-01');

async function triggered(build) {
  const virtual = await deployedEngine([dag('d', build)], START);
  const { engine } = virtual;
  const ask = async (request) => request(engine, await readDag(engine, 'd'), { id: 'r' });
  const run = async (ref = REF) => (await runRecords.read(engine.table, ref))?.value;
  const firstSlice = async () => sliceRef(await run(), (await run()).maps.load, 0);
  await ask(trigger);
  return { engine, ask, run, firstSlice, settle: () => virtual.runUntil(engine.clock.now() + 3_600_000) };
}

test('a mapped task that is removed before its first slice is written leaves nothing behind', async () => {
  const { engine, ask, run, firstSlice, settle } = await triggered((d) => d.task('load', { each: [1] }, ok));
  const unheard = { ...engine, nudges: { send: async () => undefined } };
  await stepDag(unheard, 'd', false);
  await stepRun(unheard, REF, {});
  expect(await run(await firstSlice())).toBeUndefined();
  await ask(cancel);
  await deployGraphs(engine, [dag('d', (d) => d.task('other', ok))]);
  await ask(clear);
  await settle();
  expect((await run()).maps).toBeUndefined();
});

test('a clear mends a slice whose stretch of the list was lost', async () => {
  const each = Array.from({ length: 260 }, (_, at) => `file-${at}`);
  const { engine, ask, run, firstSlice, settle } = await triggered((d) => d.task('load', { each }, ok));
  await settle();
  await engine.blobs.put((await run(await firstSlice())).slice.list.blob, '[]');
  await ask(clear);
  await settle();
  expect((await run()).status.state).toBe('success');
});

test("a slice that a pool changes does not join its DAG's line for run slots", async () => {
  const { engine, run, firstSlice, settle } = await triggered((d) => d.task('load', { each: [1] }, ok));
  await settle();
  const apply = (draft) => Boolean((draft.run.status = { state: 'queued' }));
  const ref = await firstSlice();
  await changeRun(engine, ref, { apply });
  expect((await run(ref)).status.state).toBe('queued');
  expect(await engine.table.range({ partition: `${partitions.runLines}d` })).toEqual([]);
});

test("an item's failure raises no event of its own, though a pool's change takes it in", async () => {
  const { engine, run, firstSlice, settle } = await triggered((d) =>
    d.task('load', { each: [1], tolerate: 1 }, fail),
  );
  const { put } = engine.table;
  engine.table.put = async (row) => {
    const isWritten = await put(row);
    if (row.sort === 'load#0' && row.body.includes('"failed"'))
      await changeRun(engine, await firstSlice(), { apply: () => true });
    return isWritten;
  };
  await settle();
  expect((await run()).status.state).toBe('success');
  const events = await engine.table.range({ partition: partitions.events });
  expect(events.filter(({ body }) => body.includes('task.failed'))).toEqual([]);
});

test("a run does not tell of its end while a shadow's new list makes its group run again", async () => {
  const sim = await begin(
    daily({}, (d) => {
      const each = d.task('list', (ctx) => [ctx.try]);
      d.group('g', { each }, (g) => [g.task('load', ok), g.task('trial', { shadow: true }, ok)]);
    }),
  );
  await sim.clear('d', { ...FIRST, tasks: 'list,g.trial' });
  await later(sim, 1);
  expect((await firstRun(sim)).tasks['g.load'].items).toMatchObject({ success: 1 });
  expect((await sim.events()).filter(({ type }) => type === 'run.succeeded')).toHaveLength(2);
});

test('a run tells of its failure, though a new list reopens tasks that their rule ends at once', async () => {
  const sim = await begin(
    daily({}, (d) => {
      const each = d.task('list', (ctx) => [ctx.try]);
      const after = d.task('broken', fail);
      d.group('g', { each }, (g) => [g.task('load', { after }, ok), g.task('trial', { shadow: true }, ok)]);
    }),
  );
  await sim.clear('d', { ...FIRST, tasks: 'list,g.load,g.trial' });
  await later(sim, 1);
  expect((await sim.events()).filter(({ type }) => type === 'run.failed')).toHaveLength(2);
});

test('the items of a task that nobody had asked for take the release of the request that does', async () => {
  const version = (name) =>
    daily({}, (d) =>
      d.group('g', { each: [1, 2] }, (g) => [g.task('old', ok), name && g.task('added', () => name)]),
    );
  const sim = await begin(version());
  await sim.deploy([version('second')]);
  await sim.clear('d', { ...FIRST, tasks: 'g.old' });
  await later(sim, 1);
  await sim.deploy([version('third')]);
  await sim.mark('d', 'success', { ...FIRST, tasks: 'g.added', item: 0 });
  await later(sim, 1);
  expect((await firstRun(sim)).tasks['g.added'].output).toEqual([null, 'third']);
});

test('a retry is kept for its callbacks, though its slice has just moved to a graph that lacks the task', async () => {
  const { engine } = await triggered((d) => d.task('load', ok));
  const { graph } = await readDag(engine, 'd');
  const [here, earlier] = [{ task: 0 }, { task: 3, spec: 'earlier' }].map((one) => ({
    ...one,
    type: 'task.retrying',
  }));
  expect(worthKeeping(engine, graph, [here, earlier])).toEqual([earlier]);
});

test('an item at work keeps its room while its task waits to begin again beside a shadow', async () => {
  const sim = await begin(
    daily({ maxActiveTasks: 1 }, (d) => {
      const each = d.task('list', () => [0, 1]);
      d.group('g', { each }, (g) => [g.task('load', takes('4m')), g.task('trial', { shadow: true }, ok)]);
    }),
  );
  await sim.clear('d', { ...FIRST, tasks: 'g.load', item: 1, upstream: true });
  await later(sim, 2);
  expect((await firstRun(sim)).tasks.list.tries).toBe(1);
  await later(sim, 30);
  expect(await taskStates(sim)).toEqual({ list: 'success', 'g.load': 'success', 'g.trial': 'success' });
});
