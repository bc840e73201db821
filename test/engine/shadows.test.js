import { readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { begin, daily, fail, firstRun, ok, runStates, takes, taskStates } from './helpers.js';

describe.each([[['s1']], [['s1', 's2', 's3']]])('sync → %j → production', (shadows) => {
  const migration = (sync, shadow, options) =>
    daily({ ...options }, (d) => {
      const last = shadows.reduce(
        (after, id) => d.task(id, { after, shadow: true, timeout: '3d' }, shadow),
        d.task('sync', sync),
      );
      d.task('production', { after: last }, ok);
    });
  const all = (state) => Object.fromEntries(shadows.map((id) => [id, state]));

  test('production, the run and the next run do not wait for slow shadows', async () => {
    const sim = await begin(migration(takes('1m'), takes('2d'), { maxActiveRuns: 1 }));
    expect((await taskStates(sim)).production).toBe('pending');
    await sim.until('2024-01-03 00:01');
    expect(await taskStates(sim)).toEqual({ sync: 'success', ...all('running'), production: 'success' });
    expect(await runStates(sim)).toEqual(['success', 'success']);
  });

  test.each([
    [{}, {}],
    [{ maxActiveTasks: 1 }, {}],
    [{}, { slots: 1 }],
  ])('production goes first when room is short: %j %j', async (options, simulation) => {
    const sim = await begin(migration(ok, takes('1h'), options), simulation);
    expect(await runStates(sim)).toEqual(['success']);
    await sim.until('2024-01-02 03:00');
    expect(await taskStates(sim)).toMatchObject(all('success'));
  });

  test('failing shadows fail nothing else', async () => {
    const sim = await begin(migration(ok, fail));
    expect(await taskStates(sim)).toEqual({ sync: 'success', ...all('failed'), production: 'success' });
    expect(await runStates(sim)).toEqual(['success']);
  });

  test.each([
    ['failed', 'upstream_failed', fail],
    ['skipped', 'skipped', (ctx) => ctx.skip()],
  ])('when sync is %s, all are %s', async (own, state, sync) => {
    expect(await taskStates(await begin(migration(sync, ok)))).toEqual({
      sync: own,
      ...all(state),
      production: state,
    });
  });
});

test('a shadow publishes apart from production, and no task may read its output', async () => {
  const sim = await begin(
    daily({}, (d) => {
      const shadow = d.task('new', { shadow: true }, (ctx) =>
        ctx.publish('out.txt', (path) => writeFile(path, 'new')),
      );
      d.task('reader', { after: shadow }, (ctx) => ctx.output(shadow));
    }),
  );
  expect(readdirSync(sim.data, { recursive: true }).filter((path) => path.endsWith('out.txt'))).toEqual([
    '_shadow/out.txt',
  ]);
  expect((await firstRun(sim)).tasks.reader.reason).toContain('no task may read its output');
});

test('a streak counts the runs since verify last failed, and passes over holidays', async () => {
  const verify = (ctx) => ctx.date !== '2024-01-02';
  const sim = await begin(
    daily({ skipDates: ['2024-01-04'] }, (d) => void d.task('new', { shadow: true, verify }, ok)),
  );
  await sim.until('2024-01-07');
  expect(await sim.shadows('d')).toMatchObject([
    {
      task: 'new',
      streak: 3,
      since: '2024-01-03',
      lastFailure: { date: '2024-01-02', reason: 'Its verify returned false.' },
    },
  ]);
});

test('removing the flag promotes a shadow', async () => {
  const version = (shadow) =>
    daily({}, (d) => void d.task('b', { after: d.task('a', { shadow }, fail) }, ok));
  const sim = await begin(version(true));
  await sim.deploy([version(false)]);
  await sim.until('2024-01-03');
  expect(await runStates(sim)).toEqual(['success', 'failed']);
});

test('a shadow that gives up its room does not begin again before a parent that was cleared', async () => {
  const began = [];
  const noting = (ctx) => (began.push(ctx.task), takes(ctx.task === 'trial' ? '1d' : '50m')(ctx));
  const sim = await begin(
    daily({ maxActiveTasks: 2 }, (d) => {
      const sync = d.task('sync', { timeout: '2h' }, noting);
      d.task('trial', { after: sync, shadow: true, timeout: '3d' }, noting);
      d.task('other', ok);
    }),
  );
  await sim.until('2024-01-02 01:30');
  await sim.clear('d', { date: '2024-01-01', tasks: ['sync', 'other'] });
  await sim.until('2024-01-02 02:00');
  expect(await taskStates(sim)).toEqual({ sync: 'running', trial: 'pending', other: 'success' });
  await sim.until('2024-01-02 03:00');
  expect(began).toEqual(['sync', 'trial', 'sync', 'trial']);
});
