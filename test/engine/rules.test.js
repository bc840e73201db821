import { expect, test } from 'vitest';
import { begin, daily, fail, FIRST, firstRun, ok, runStates, takes, taskStates } from './helpers.js';

test('a clean-up step does not hide a failed load', async () => {
  const sim = await begin(
    daily({}, (d) => void d.task('clean', { after: d.task('load', fail), rule: 'all_done' }, ok)),
  );
  expect(await firstRun(sim)).toMatchObject({ state: 'failed', tasks: { clean: { state: 'success' } } });
});

test('dependents wait for an allowFailure task, and its failure counts as success', async () => {
  const sim = await begin(
    daily(
      {},
      (d) =>
        void d.task(
          'b',
          { after: d.task('a', { allowFailure: true }, (ctx) => ctx.sleep('1m').then(fail)) },
          ok,
        ),
    ),
  );
  expect(await taskStates(sim)).toEqual({ a: 'running', b: 'pending' });
  await sim.until('2024-01-02 00:01');
  expect(await taskStates(sim)).toEqual({ a: 'failed', b: 'success' });
  expect(await runStates(sim)).toEqual(['success']);
});

test.each([
  [ok, fail, 'success'],
  [fail, ok, 'upstream_failed'],
  [(ctx) => ctx.skip(), ok, 'skipped'],
])('a custom rule can need one parent and tolerate another (%#)', async (a, b, state) => {
  const rule = { all: [{ of: ['a'] }, { of: ['b'], in: ['success', 'failed'] }] };
  const sim = await begin(
    daily({}, (d) => void d.task('c', { after: [d.task('a', a), d.task('b', b)], rule }, ok)),
  );
  expect((await taskStates(sim)).c).toBe(state);
});

test('a custom rule runs its task as soon as it holds', async () => {
  const sim = await begin(
    daily(
      {},
      (d) =>
        void d.task(
          'quorum',
          { after: [d.task('a', ok), d.task('b', ok), d.task('c', takes('5m'))], rule: { atLeast: 2 } },
          ok,
        ),
    ),
  );
  expect(await taskStates(sim)).toMatchObject({ c: 'running', quorum: 'success' });
});

const branching = (choice) =>
  daily({}, (d) => {
    const pick = d.branch('pick', () => choice);
    d.task('left', { after: pick }, ok);
    d.task('right', { after: pick, rule: 'always' }, ok);
    d.task('join', { after: [pick, 'left'] }, ok);
  });

test('a branch skips the children that it did not choose, also after a clear, but not one below its choice', async () => {
  const sim = await begin(branching('left'));
  const states = { pick: 'success', left: 'success', right: 'skipped', join: 'success' };
  expect(await taskStates(sim)).toEqual(states);
  await sim.clear('d', { ...FIRST, tasks: 'right' });
  await sim.until('2024-01-02 01:00');
  expect(await taskStates(sim)).toEqual(states);
});

test('a branch that names no child fails, and offers the nearest', async () => {
  const { tasks } = await firstRun(await begin(branching('lefft')));
  expect(tasks.pick).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('Did you mean "left"'),
  });
});
