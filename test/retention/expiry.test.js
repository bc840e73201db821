import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { previewBackfill } from '../../src/engine/queries/backfill-preview.ts';
import { steerBackfill } from '../../src/engine/commands/backfills.ts';
import { viewCalendar } from '../../src/engine/queries/calendar.ts';
import { viewDag } from '../../src/engine/queries/dag-view.ts';
import { why } from '../../src/engine/queries/why.ts';
import { cancel, clear } from '../../src/engine/commands/amend.ts';
import { deploy, setPaused } from '../../src/engine/commands/deploy.ts';
import { trigger } from '../../src/engine/commands/trigger.ts';
import { signal } from '../../src/engine/commands/signal.ts';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { daily, fail, FIRST, ok } from '../engine/helpers.js';
import { FIRST_DAY, retaining, RETRY, wordy } from './helpers.js';
import { idOfRelease } from '../../src/engine/records/releases.ts';
import { releaseOfCode } from '../../src/testing/test-code.ts';

test('nothing is deleted, and no pass is made, by default', async () => {
  const world = await retaining([daily()], {});
  await world.days(30);
  expect(await world.dates()).toHaveLength(31);
  expect(await world.stored(/^sweep/)).toEqual([]);
});

test('a retention under a day is refused', async () => {
  await expect(simulate([daily()], { config: { retention: '23h' } })).rejects.toThrow(
    /retention.*at least a day/,
  );
});

test('all that is stored stops growing, and the schedule runs each interval once', async () => {
  const calls = [];
  const definition = daily({ deadline: '1h', on: { 'run.failed': ok } }, (d) => {
    d.task('wordy', RETRY, wordy);
    d.task('broken', (ctx) => fail(calls.push(ctx.date)));
  });
  const world = await retaining([definition]);
  await world.days(9);
  const early = await world.stored(/./);
  await world.days(21);
  expect(await world.dates()).toEqual(['01-29', '01-30', '01-31']);
  expect(await world.stored(/./)).toHaveLength(early.length);
  for (const kind of ['task#d#20', 'task#d#errand', 'logs/', 'outputs/', 'events', 'errands', 'deadlines'])
    expect(
      early.some((key) => key.startsWith(kind)),
      kind,
    ).toBe(true);
  expect(calls).toHaveLength(31);
  expect(new Set(calls).size).toBe(31);
});

test('a named run goes with its signal and its place in the list, and the audit log stays', async () => {
  const world = await retaining([dag('d', (d) => void d.wait('go', { signal: 'go' }))]);
  await trigger(world.engine, await world.dag(), { id: 'one' });
  await signal(world.engine, await world.dag(), 'go', { id: 'one' });
  await world.days(2);
  expect(await world.stored(/^(run|task|signal)#/)).toHaveLength(4);
  const audited = await world.stored(/^audit/);
  await world.days(2);
  expect(await world.stored(/^(run|task|signal)#/)).toEqual([]);
  expect(await world.stored(/^audit/)).toEqual(audited);
});

test('an ended backfill goes with its plan, and its runs are aged by when they ran', async () => {
  const world = await retaining([daily()]);
  const { id } = await world.backfill({ from: '2023-01-01', to: '2023-01-31' });
  await world.days(2);
  expect(await world.stored(/^(backfills|conf|run#d at#2023)/)).toHaveLength(33);
  await world.days(2);
  expect(await world.stored(/^(backfills|conf|run#d at#2023)/)).toEqual([]);
  await expect(steerBackfill(world.engine, id, 'retry')).rejects.toThrow('There is no backfill');
});

test('published data stays', async () => {
  const publish = (ctx) => ctx.publish(`${ctx.date}.txt`, (file) => writeFileSync(file, 'data'));
  const sim = await simulate([daily({}, (d) => void d.task('a', publish))], {
    now: '2024-01-02',
    config: { retention: '1d' },
  });
  await sim.until('2024-01-04');
  expect((await sim.runs('d')).map(({ date }) => date)).not.toContain('2024-01-01');
  expect(existsSync(join(sim.data, '2024-01-01.txt'))).toBe(true);
});

test('status, why, the calendar, a clear and the preview tell of expired intervals', async () => {
  const world = await retaining([daily()]);
  const { engine } = world;
  await world.days(9);
  await trigger(engine, await world.dag(), FIRST);
  const known = await world.dag();
  const second = { date: '2024-01-02' };
  expect((await viewDag(engine, known, 1)).expiredUntil).toBe('2024-01-08T00:00:00.000Z');
  expect((await why(engine, known, second)).reason).toMatch(/^Runs up to 2024-01-08 .* have expired/);
  expect((await why(engine, known, { date: '2023-12-31' })).reason).not.toContain('expired');
  await expect(clear(engine, known, second)).rejects.toThrow('have expired');
  expect((await viewCalendar(engine, known, { year: 2024 })).items.filter(({ missing }) => missing)).toEqual(
    [],
  );
  const { notes } = await previewBackfill(engine, known, { from: '2024-01-02', to: '2024-01-09' });
  expect(notes.join()).toContain("past the config's retention: 6 intervals");
});

test('an unfinished run stays, and a slow shadow ages its run from its own end', async () => {
  const slow = (ctx) => (ctx.date === '2024-01-01' ? ctx.sleep('10d') : undefined);
  const world = await retaining([
    daily({}, (d) => (d.task('a', ok), void d.task('slow', { shadow: true, timeout: '20d' }, slow))),
  ]);
  await world.days(12);
  expect(await world.dates()).toEqual(['01-01', '01-11', '01-12', '01-13']);
  await world.days(2);
  expect(await world.dates()).not.toContain('01-01');
});

test('runs that the schedule has yet to reach stay, so that it does not run them again', async () => {
  const calls = [];
  const world = await retaining([daily({}, (d) => void d.task('a', (ctx) => void calls.push(ctx.date)))]);
  await world.days(1);
  await setPaused(world.engine, await world.dag(), true);
  await world.days(3);
  await world.backfill({ from: '2024-01-03', to: '2024-01-04' });
  await world.days(10);
  expect(await world.dates()).toEqual(['01-02', '01-03', '01-04']);
  await setPaused(world.engine, await world.dag(), false);
  await world.days(0);
  expect(calls).toHaveLength(15);
});

test('a failure that holds up the next run stays, across a skipped date', async () => {
  const work = (ctx) => (ctx.date === '2024-01-02' ? fail() : undefined);
  const world = await retaining([
    daily(
      { skipDates: ['2024-01-03'], maxActiveRuns: 30 },
      (d) => void d.task('a', { dependsOnPast: true }, work),
    ),
  ]);
  await world.days(10);
  expect((await world.dates()).slice(0, 3)).toEqual(['01-02', '01-03', '01-04']);
  expect((await why(world.engine, await world.dag(), { date: '2024-01-04', task: 'a' })).reason).toContain(
    'it is failed',
  );
});

test('a past that has expired holds up nothing', async () => {
  const world = await retaining([daily({}, (d) => void d.task('a', { dependsOnPast: true }, ok))]);
  await world.days(9);
  for (const date of ['2024-01-01', '2024-01-05']) await trigger(world.engine, await world.dag(), { date });
  await world.days(0);
  expect((await why(world.engine, await world.dag(), { date: '2024-01-05' })).state).toBe('success');
});

test.each([
  ['waits for no day before the first run', '2024-01-01', 'success'],
  ['blocks on an expired day', '2024-01-03', 'running'],
])('after runs have expired, a window %s', async (_, date, state) => {
  const down = dag('down', { schedule: '@daily', start: '2025-01-01' }, (d) => {
    d.wait('up', { dag: 'd', window: '7d' });
  });
  const world = await retaining([daily(), down]);
  const { engine } = world;
  await world.days(9);
  await trigger(engine, await world.dag(), { date });
  await trigger(engine, await world.dag('down'), { date });
  await world.days(0);
  expect((await why(engine, await world.dag('down'), { date })).state).toBe(state);
});

test('a paused backfill keeps the runs of its range', async () => {
  const world = await retaining([daily()]);
  await world.days(2);
  const { id } = await world.backfill({ ...FIRST_DAY, to: '2024-01-02', rerun: true });
  await steerBackfill(world.engine, id, 'pause');
  await world.days(8);
  expect(await world.dates()).toEqual(['01-01', '01-02', '01-08', '01-09', '01-10', '01-11']);
});

test.each([
  ['a run that is yet to be made', '@monthly', undefined],
  ['an active run', '@daily', '25d'],
])('runs stay while %s in another DAG will wait for them', async (_, schedule, delay) => {
  const down = dag('down', { schedule, start: '2024-01-01', end: '2024-01-01' }, (d) => {
    const after = delay ? [d.wait('timer', { for: delay, timeout: '30d' })] : [];
    d.wait('up', { dag: 'd', after });
  });
  const world = await retaining([daily(), down]);
  await world.days(20);
  expect(await world.dates()).toContain('01-01');
  await world.days(delay ? 6 : 11);
  expect((await why(world.engine, await world.dag('down'), FIRST)).state).toBe('success');
  await world.days(2);
  expect(await world.dates()).not.toContain('01-01');
});

test('a release is kept while a DAG or a run at work names it, and a layer while any release has it', async () => {
  const definition = dag('d', (d) => void d.wait('approval', { signal: 'go', timeout: '30d' }));
  const world = await retaining([definition]);
  const { engine } = world;
  const { graph } = await world.dag();
  async function release(...hashes) {
    const made = { ...releaseOfCode({ graphs: [graph] }).release, layers: hashes.map((hash) => ({ hash })) };
    await deploy(engine, [graph], { id: idOfRelease(made), release: made, read: ({ hash }) => hash });
  }
  const layers = async () => (await world.stored(/^releases.layers/)).map((key) => key.split('/')[2]);
  await release('shared', 'unused');
  await release('shared', 'pinned');
  await trigger(engine, await world.dag(), { id: 'r' });
  await release('current');
  await world.days(2);
  expect(await layers()).toHaveLength(4);
  await world.days(5);
  expect(await layers()).toEqual(['shared', 'pinned', 'current']);
  await cancel(engine, await world.dag(), { id: 'r' });
  await world.days(5);
  expect(await layers()).toEqual(['current']);
  expect(await world.stored(/^releases[/ ]/)).toHaveLength(3);
});

test("a run's items go with it: their slices, tries, logs and outputs", async () => {
  const definition = daily({ maxActiveTasks: 300 }, (d) =>
    d.task('wordy', { each: Array(1010).fill(0), ...RETRY }, wordy),
  );
  const world = await retaining([definition], { retention: '24h' });
  await world.days(2);
  const early = await world.stored(/./);
  expect(await world.stored(/^run#d id#20240103T0000Z:/)).toHaveLength(2);
  await world.days(2);
  expect(await world.stored(/20240103T0000Z/)).toEqual([]);
  expect(await world.stored(/./)).toHaveLength(early.length);
});
