/** Python in `check`, `dev`, `init` and `simulate`, and the choice of its interpreter. */
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dag } from 'millrace';
import { simulate } from 'millrace/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, dagFile, REPOSITORY, tasksOf, until } from '../support/project.js';

const reportOf = async (project) =>
  (await project.json('check')).value.mistakes.map(({ file, line, message }) => `${file}:${line} ${message}`);

test('check reports each mistake at its line', async () => {
  const calls = [
    'none.py:main',
    'good.py:mian',
    'good.py:greedy',
    'syntax.py:main',
    'imports.py:main',
    'exits.py:main',
    'dies.py:main',
    'tells.py:main',
    'calendar.py:main',
  ];
  const project = createProject({
    'dags/d.js': dagFile(
      'd',
      calls.map((call, at) => `\nd.python('t${at}', { secrets: ['token', 'absent'] }, '${call}');`).join(''),
    ),
    'good.py': 'import os\nos.environ["ABSENT"]\ndef main(ctx): pass\ndef greedy(ctx, day): pass',
    'calendar.py': 'def main(ctx): pass',
    'syntax.py': 'import os\n\ndef main(ctx)\n    pass',
    'imports.py': 'import helper',
    'helper.py': '\nimport no_such_package',
    'exits.py': 'import sys\nsys.exit(2)',
    'dies.py': 'import os\nprint("Goodbye.")\nos._exit(4)',
    'tells.py': 'import os\nraise ValueError(os.environ["TOKEN"])',
    '.env': 'TOKEN=seven77',
  });
  expect(await reportOf(project)).toEqual(
    [
      /^dags\/d.js:3 There is no file none.py\./,
      /^dags\/d.js:4 good.py has no function "mian". Did you mean "main"\?/,
      /^dags\/d.js:5 "greedy" in good.py must take one argument/,
      /^dags\/d.js:9 .* exited with code 4 before it had imported dies.py. Goodbye.$/,
      /^exits.py:2 SystemExit: 2/,
      /^helper.py:2 ModuleNotFoundError: No module named 'no_such_package'. The interpreter is /,
      /^syntax.py:3 SyntaxError: /,
      /^tells.py:2 ValueError: \*\*\*$/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test.each([
  [(d) => d.python('a', 'load.py'), /a Python file and a function in it/],
  [(d) => d.python('a', '../load.py:main'), /not a path inside the project/],
  [(d) => d.python('a', { runOn: 'lambda', timeout: '1h' }, 'a.py:main'), /on Lambda may take 13/],
  [(d) => d.python('a', { cwd: 'jobs' }, 'a.py:main'), /cwd/],
  [(d) => d.sensor('a', { publish: () => 'a' }, 'a.py:main'), /publish: It does nothing/],
  [(d) => d.branch('a', { env: { A: 1 } }, () => []), /env: It does nothing/],
  [(d) => d.sensor('a', 'modal run a.py:main'), /starts no real command/],
  [(d) => d.python('a', 'none.py:main'), /There is no file none.py/],
])('%s is refused', async (build, mistake) => {
  await expect(simulate([dag('d', build)])).rejects.toThrow(mistake);
});

test('a stub stands in for Python, whose file is then not needed', async () => {
  const sim = await simulate([dag('d', (d) => d.python('a', 'none.py:main'))], { stubs: { a: () => 1 } });
  await sim.trigger('d');
  await sim.until(sim.now());
  expect(tasksOf((await sim.runs('d'))[0], 'output')).toEqual({ a: 1 });
});

test('a fingerprint from Python, of a value or of bytes, decides whether later results are stale', async () => {
  const project = createProject({
    'a.py': `def same(ctx): ctx.fingerprint({"total": 7}); ctx.fingerprint(b"rows")
def other(ctx): ctx.fingerprint(bytes([ctx.try_number]))`,
  });
  const before = process.cwd();
  process.chdir(project.path('.'));
  onTestFinished(() => process.chdir(before));
  const daily = dag('d', { schedule: '@daily' }, (d) => {
    for (const name of ['same', 'other'])
      d.task(`after_${name}`, { after: d.python(name, `a.py:${name}`) }, () => 1);
  });
  const sim = await simulate([daily], { now: '2024-01-02T12:00Z' });
  await sim.until(sim.now());
  await sim.clear('d', { date: '2024-01-01', tasks: ['same', 'other'], downstream: false });
  await sim.until(sim.now());
  expect((await sim.stale({ dag: 'd' })).map(({ task }) => task)).toEqual(['after_other']);
});

test('a script that simulates Python ends by itself, even while a try sleeps', () => {
  const project = createProject({ 'a.py': 'def main(ctx):\n    ctx.sleep("1h")\n    return ctx.now().hour' });
  const script = `import { dag } from '${REPOSITORY}dist/src/index.js';
    import { simulate } from '${REPOSITORY}dist/src/testing/index.js';
    const hourly = dag('d', { schedule: '@hourly' }, (d) => d.python('a', { timeout: '2h' }, 'a.py:main'));
    const sim = await simulate([hourly], { now: '2024-01-01' });
    await sim.until('2024-01-01T01:30Z');
    console.log((await sim.runs('d')).map(({ tasks }) => tasks.a.output ?? tasks.a.state).join());`;
  const options = { cwd: project.path('.'), encoding: 'utf8', input: script, timeout: 170_000 };
  expect(execFileSync(process.execPath, ['--input-type=module'], options)).toBe('1,running\n');
});

test('the interpreter is the variable, the config, the .venv or python3, and a bad one is named', async () => {
  const env = { MILLRACE_PYTHON: '' };
  const project = createProject(
    {
      'dags/d.js': dagFile('d', "d.python('a', 'a.py:main');"),
      'a.py': 'import shutil, sys\ndef main(ctx): return [sys.prefix, shutil.which("python")]',
      // It passes for an old one in all that the first lines of the server look at.
      old: '#!/bin/sh\nexec python3 -c "import runpy, sys; sys.version_info = (3, 6, 0); runpy.run_path(sys.argv[1], run_name=\'__main__\')" "$@"',
    },
    env,
  );
  chmodSync(project.path('old'), 0o755);
  execFileSync('python3', ['-m', 'venv', '--without-pip', project.path('.venv')]);
  expect((await project.json('run', 'd')).value.tasks.a.output).toEqual([
    project.path('.venv'),
    project.path('.venv/bin/python'),
  ]);
  project.write('millrace.config.js', "export default { python: './old' }");
  expect(await reportOf(project)).toEqual([
    expect.stringContaining('It is Python 3.6, and Millrace needs 3.9 or later.'),
  ]);
  env.MILLRACE_PYTHON = 'no-such-python';
  expect(await reportOf(project)).toEqual([
    expect.stringContaining('There is no Python that can be run as "no-such-python".'),
  ]);
});

test('dev follows an edit of a Python file or of its helper, and reports a bad one', async () => {
  const main = (word) => `import helper\ndef main(ctx): open("ran", "a").write(f"${word} {helper.N}\\n")`;
  const project = createProject({ 'dags/d.js': dagFile('d', "d.python('a', 'jobs/a.py:main');") });
  const dev = project.start('dev', '--json');
  async function heardAfter(change, text = 'Scheduling') {
    const seen = dev.stderr.length;
    change();
    await until(() => dev.stderr.slice(seen).includes(text));
  }
  // One save may cause several reloads, so it triggers until the new code answers.
  const comesToRun = (expected) =>
    until(async () => {
      await heardAfter(() => project.start('trigger', 'd'), ': success');
      return project.lines('ran').at(-1) === expected;
    });
  await dev.said('There is no file jobs/a.py');
  await heardAfter(() => project.write('jobs/a.py', main('one')), "No module named 'helper'");
  await heardAfter(() => project.write('jobs/helper.py', 'N = 1'), 'Scheduling 1 DAG');
  await comesToRun('one 1');
  await heardAfter(() => project.write('jobs/helper.py', 'N = = 2'), 'jobs/helper.py:1');
  await heardAfter(() => project.write('jobs/helper.py', 'N = 2'));
  await comesToRun('one 2');
});

test('init --python writes a starter that runs, also beside the other starter', async () => {
  const [fresh, old] = [
    createProject(),
    createProject({ 'dags/hello.ts': dagFile('hello', "d.task('a', () => {});") }),
  ];
  expect((await fresh.run('init', '--python')).stdout).toContain('Next: npx millrace run hello');
  expect((await fresh.json('run', 'hello', '--date', '2024-03-04')).value.tasks.load.output).toBe(2);
  expect(fresh.read('data/weather/date=2024-03-04/rows.csv')).toContain('2024-03-04,Oslo,9');
  expect((await old.run('init', '--python')).stdout).toContain('Next: npx millrace run hello_python');
  expect(old.read('dags/hello_python.ts')).toContain("dag('hello_python'");
});
