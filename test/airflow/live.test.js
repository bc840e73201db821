/** `airflowRun` against a real Airflow, whose API server listens on loopback. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { airflowRun, dag } from '../../dist/src/index.js';
import { simulate } from '../../dist/src/testing/index.js';
import { createProject, tasksOf, until } from '../support/project.js';

const AIRFLOW = join(dirname(process.env.MILLRACE_PYTHON), 'airflow');
const THEIRS = `from datetime import datetime
from airflow.exceptions import AirflowSkipException
from airflow.sdk import DAG, task

@task
def skips(): raise AirflowSkipException

with DAG("theirs", schedule="@daily", start_date=datetime(2024, 1, 1)):
    task(lambda n: n, task_id="mapped").expand(n=[1, 2])
    skips()
`;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function startAirflow() {
  const home = createProject({ 'dags/theirs.py': THEIRS, 'passwords.json': '{ "reader": "open-sesame" }' });
  const env = {
    ...process.env,
    AIRFLOW_HOME: home.path('.'),
    AIRFLOW__CORE__LOAD_EXAMPLES: 'False',
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: 'reader:viewer',
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: home.path('passwords.json'),
  };
  const command = (...args) => execFileSync(AIRFLOW, args, { env, stdio: 'pipe' });
  command('db', 'migrate');
  const port = await freePort();
  const server = spawn(AIRFLOW, ['api-server', '-H', '127.0.0.1', '-p', port, '-w', '1', '--apps', 'core'], {
    env,
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let said = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (said += text));
  command('dags', 'reserialize');
  await until(() => said.includes('Uvicorn running'));
  return { host: `http://127.0.0.1:${port}`, command };
}

test('it waits until the run in Airflow has succeeded', { timeout: 180_000 }, async () => {
  const { host, command } = await startAirflow();
  const ours = dag('ours', { schedule: '@daily' }, (d) => {
    const sense = (id, options) =>
      d.sensor(id, { every: '10m' }, airflowRun({ connection: 'airflow', dag: 'theirs', ...options }));
    sense('run');
    sense('mapped', { task: 'mapped' });
    sense('skipped', { task: 'skips' });
    sense('other_date', { logicalDate: '2024-03-01T00:00Z' });
    sense('no_dag', { dag: 'nothing' });
    sense('no_task', { task: 'nothing' });
    sense('wrong_password', { connection: 'wrong' });
  });
  const connection = { type: 'http', host, user: 'reader' };
  const sim = await simulate([ours], {
    now: '2024-03-06 00:01',
    config: {
      connections: { airflow: { ...connection, secret: 'RIGHT' }, wrong: { ...connection, secret: 'WRONG' } },
    },
    secrets: { RIGHT: 'open-sesame', WRONG: 'open-barley' },
  });
  await sim.until('2024-03-06 00:05');
  const [before] = await sim.runs('ours');
  expect(before.tasks.run).toMatchObject({
    state: 'waiting',
    reason: expect.stringContaining('has no run for 2024-03-06'),
  });
  expect(before.tasks.no_dag.reason).toContain('Airflow has no DAG "nothing"');
  expect(before.tasks.wrong_password.reason).toContain('answered 401');

  command('dags', 'test', 'theirs', '2024-03-06');
  await sim.until('2024-03-06 00:30');
  const [after] = await sim.runs('ours');
  expect(tasksOf(after)).toEqual({
    ...{ run: 'success', mapped: 'success', skipped: 'skipped', other_date: 'waiting' },
    ...{ no_dag: 'failed', no_task: 'failed', wrong_password: 'failed' },
  });
  expect(after.tasks.run.output.logicalDate).toBe('2024-03-06T00:00:00Z');
});
