/** On AWS each call to the table takes milliseconds, so the number in series is what people wait for. */
import { expect, test } from 'vitest';
import { operationsOn } from '../../src/api/operations.ts';
import { dag } from '../../src/index.ts';
import { deployedEngine } from '../support/deployed-engine.js';

const NOW = Date.parse('2024-01-01');

/** Notes each call to the table from now on. */
function watch({ table }) {
  const calls = [];
  for (const name of ['get', 'getMany', 'put', 'range']) {
    const call = table[name];
    table[name] = (key) => {
      calls.push(
        `${name} ${[key]
          .flat()
          .map(({ partition }) => partition.split('#')[0])
          .slice(0, 2)}`,
      );
      return call(key);
    };
  }
  return calls;
}

test("from a task's end to its child's start, the table is called four times", async () => {
  let calls, between;
  const pair = dag('d', (d) => {
    const first = d.task('first', () => void calls.splice(0));
    d.task('second', { after: first }, () => void (between = [...calls]));
  });
  const { engine, runUntil } = await deployedEngine([pair], NOW);
  calls = watch(engine);
  await operationsOn(engine).trigger({ dag: 'd' });
  await runUntil(NOW);
  // Only a simulation records the event of each success.
  expect(between.filter((call) => !call.endsWith('events'))).toEqual([
    'put task',
    'getMany run,task',
    'put run',
    'put task',
  ]);
});

test('in a full pool, the step that frees a share sends the next task out, with no further nudge', async () => {
  const nudges = [];
  let between;
  const pair = dag('d', (d) => {
    const first = d.task('first', { pools: { one: 1 } }, () => void nudges.splice(0));
    d.task('second', { after: first, pools: { one: 1 } }, () => void (between = [...nudges]));
  });
  const { engine, runUntil } = await deployedEngine([pair], NOW, { pools: { one: { slots: 1 } } });
  const { send } = engine.nudges;
  engine.nudges.send = (messages) => {
    nudges.push(...messages.filter(({ delay }) => !delay).map(({ body }) => body.tasks));
    return send(messages);
  };
  await operationsOn(engine).trigger({ dag: 'd' });
  await runUntil(NOW);
  expect(between).toEqual([['first']]);
});

test('a cancel of many sensors leaves their records to the scheduler', async () => {
  const many = dag('d', { maxActiveTasks: 300 }, (d) => {
    for (let at = 0; at < 300; at++) d.sensor(`s${at}`, { every: '1h' }, () => false);
  });
  const { engine, runUntil } = await deployedEngine([many], NOW);
  const api = operationsOn(engine);
  const { run: id } = await api.trigger({ dag: 'd' });
  await runUntil(NOW);
  const calls = watch(engine);
  expect(await api.cancel({ dag: 'd', id })).toMatchObject({ taskInstances: 300 });
  expect(calls.length).toBeLessThan(15);
  await runUntil(NOW);
  expect((await api.getTask({ dag: 'd', id, task: 's299' })).tries).toMatchObject([{ outcome: 'revoked' }]);
});
