import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { predict } from '../faults/model.js';
import { dagOf, randomTasks } from '../faults/random-dags.js';
import { randomOf } from '../faults/random.js';
import { casesOf } from '../fixtures/cases.js';
import { begin, firstRun, statesIn } from './helpers.js';

async function ending(tasks, secondsOf, options) {
  const plan = { id: 'd', options: { schedule: '@daily', ...options }, tasks };
  const sim = await begin(dagOf(plan, (task, ctx) => ctx.sleep(`${secondsOf(tasks.indexOf(task))}s`)));
  await sim.until('2024-01-02 23:00');
  const run = await firstRun(sim);
  return { state: run.state, tasks: statesIn(run) };
}

describe.each(['airflow', 'beyond-airflow'])('DAGs of %s', (source) => {
  test.each(casesOf(`${source}/dag-runs`))(
    '$id ends the same in every order',
    async ({ tasks, expect: states }) => {
      const random = randomOf(tasks.length);
      for (const secondsOf of [() => 0, (at) => at + 1, (at) => 500 / 2 ** at, () => random.between(0, 99)]) {
        expect((await ending(tasks, secondsOf)).tasks).toEqual(states);
      }
    },
  );
});

test('random DAGs with custom rules, branches, allowFailure and shadows end as the model says in any order', async () => {
  const order = fc.record({
    seconds: fc.array(fc.nat(200), { minLength: 12, maxLength: 12 }),
    maxActiveTasks: fc.constantFrom(1, 3, 100),
  });
  const property = fc.asyncProperty(
    fc.nat(),
    fc.integer({ min: 2, max: 12 }),
    fc.tuple(order, order, order),
    async (seed, count, orders) => {
      const tasks = randomTasks(randomOf(seed), count);
      for (const { seconds, maxActiveTasks } of orders) {
        expect(await ending(tasks, (at) => seconds[at], { maxActiveTasks })).toEqual(predict(tasks));
      }
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 200 });
});
