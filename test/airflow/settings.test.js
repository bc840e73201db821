import { expect, test } from 'vitest';
import { compile } from '../../dist/src/dag/compile/compile.js';
import { airflowDags } from '../../dist/src/testing/index.js';
import { tasksOf } from '../support/project.js';
import { begin, FOLDER } from './support.js';

const config = {
  variables: { regions: ['eu', 'us'] },
  pools: { warehouse: { slots: 4 } },
  connections: {
    warehouse: {
      type: 'postgres',
      host: 'db',
      port: 5432,
      user: 'me',
      secret: 'db-password',
      sslmode: 'require',
    },
    mail: { type: 'smtp', host: 'localhost', from: 'millrace@example.com' },
  },
};
const secrets = {
  'db-password': 'hunter2-hunter2',
  AIRFLOW_CONN_VENDOR: 'http://me:open%20sesame@vendor:81?a=b',
  AIRFLOW_VAR_API_TOKEN: 'abc123abc123',
};

async function play(id, { minutes = 5, conf, ...options } = {}) {
  const sim = await begin('settings.py', id, { config, secrets, ...options });
  await sim.trigger(id, { conf });
  await sim.later(minutes);
  return sim;
}

test('Variables and Connections come from the config and from secrets, which are never shown or stored', async () => {
  const sim = await play('settings');
  const { eu, us, connections, leaks, missing } = await sim.tasksOf('settings');
  expect([eu.output, us.output[0]]).toEqual([['eu', ['eu', 'us']], 'us']);
  expect(connections.output).toEqual([
    ['postgres', 5432, 15, { sslmode: 'require' }],
    ['http', 81, 11, { a: 'b' }],
  ]);
  expect(leaks.reason).toMatch(/^An XCom holds the secret "AIRFLOW_VAR_API_TOKEN"/);
  expect(missing.reason).toMatch(/settings\.py:\d+: .*Variable nothing not found/);
});

test('callbacks and email alerts hear of each retry, failure and crash', async () => {
  const emails = await (await play('callbacks')).emails();
  const subjectsFor = (address) =>
    emails.filter(({ to }) => to.includes(address)).map(({ subject }) => subject);
  expect(subjectsFor('callbacks@example.com').sort()).toEqual([
    'failure <bad> rows',
    expect.stringMatching(/^failure Its process .*SIGABRT/),
    'retry <bad> rows',
    'run failure task_failure',
  ]);
  expect(subjectsFor('team@example.com')).toEqual(Array(2).fill(expect.stringMatching(/^Airflow alert/)));
});

test('a deadline is missed though no run has begun', async () => {
  const sim = await begin('settings.py', 'deadline', { config });
  await sim.later(90);
  expect(await sim.emails()).toMatchObject([{ to: ['late@example.com'], subject: 'late deadline' }]);
});

test('params refuse a bad conf when it is asked for', async () => {
  await expect(play('params')).rejects.toThrow(/size.*required/);
  await expect(play('params', { conf: { size: 0 } })).rejects.toThrow(/size.*>= 1/);
  const { show } = await (await play('params', { conf: { size: 2, more: true } })).tasksOf('params');
  expect(show.output).toEqual({ size: 2, name: 'usual', more: true });
});

test('pools, limits and priorities are ours, and a task with no timeout stays off Lambda', async () => {
  const dags = await airflowDags(`${FOLDER}/settings.py`, { folder: FOLDER, config });
  const { spec } = compile(dags.find(({ id }) => id === 'limits'));
  expect(spec.tasks).toMatchObject([
    { id: 'first', priority: 6, onWorkers: true },
    { id: 'load', priority: 5, pools: { warehouse: 2, 'limits.load:1': 1 } },
  ]);
  expect((await (await play('limits')).tasksOf('limits')).load.output).toEqual([1, 2]);
});

test('stubs stand in for operators, a branch and the maker of a list among them', async () => {
  const [rules, mapping] = await Promise.all([
    begin('rules.py', 'branches', { stubs: { choose: () => 'other' } }),
    begin('mapping.py', 'products', { stubs: { give: () => [7] } }),
  ]);
  for (const [sim, id] of [
    [rules, 'branches'],
    [mapping, 'products'],
  ])
    await sim.trigger(id).then(() => sim.later(1));
  expect(tasksOf((await rules.runs('branches'))[0])).toMatchObject({
    other: 'success',
    'wanted.a': 'skipped',
  });
  expect((await mapping.tasksOf('products')).gather.output).toEqual([
    [7, 'x'],
    [7, 'y'],
  ]);
});
