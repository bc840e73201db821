import { expect, test } from 'vitest';
import { createProject, dagFile, tasksOf } from '../support/project.js';

test('with --url, commands act on a running dev and read no local file', async () => {
  const tasks = `const a = d.task('a', (ctx) => { console.log('try', ctx.try); return ctx.conf.n; });
    d.task('b', { after: [a], shadow: true, verify: () => true }, () => 2);`;
  const dev = createProject({ 'dags/x.ts': dagFile('x', tasks) }).start('dev', '--port', '0');
  await dev.said('Scheduling 1 DAG');
  const [url] = /http:\S+/.exec(dev.stderr);
  const elsewhere = createProject();
  const json = async (...args) => (await elsewhere.json(...args, '--url', `${url}/`)).value;

  expect(tasksOf(await json('run', 'x', '--id', 'one', '--conf', '{"n": 7}'), 'output')).toEqual({
    a: 7,
    b: 2,
  });
  expect(await json('clear', 'x', '--id', 'one', '--tasks', 'a', '--yes')).toMatchObject({
    taskInstances: 1,
  });
  expect(await json('logs', 'x', 'a', '--try', '2', '--follow')).toMatchObject({ text: 'try 2\n' });
  expect(await json('shadows')).toMatchObject([{ task: 'b', streak: 1 }]);
  expect(await json('pause', 'x')).toEqual({ dag: 'x', paused: true });
  expect(await json('status')).toMatchObject([{ dag: 'x', paused: true }]);
  expect((await json('audit')).map(({ action }) => action)).toEqual(['pause', 'clear', 'trigger', 'deploy']);
  expect(await elsewhere.run('why', 'y', '--url', url)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no DAG "y"'),
  });
  expect(elsewhere.exists('.millrace')).toBe(false);

  const taken = await createProject({ 'dags/x.ts': dagFile('x', tasks) }).run(
    'dev',
    '--port',
    new URL(url).port,
  );
  expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining('Choose another with --port') });
  dev.kill('SIGINT');
  await dev.ended;
  expect(await elsewhere.run('status', '--url', url)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Cannot reach/),
  });
});
