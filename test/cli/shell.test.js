import { expect, test } from 'vitest';
import { createProject, dagFile, tasksOf } from '../support/project.js';

test('Python gets variables, inputs, arguments, env and cwd as plain text, and gives an output', async () => {
  const conf = { note: `it's "$(touch ran)" \`touch ran\` é` };
  const tasks = `
    const rows = d.task('rows', () => [1, 2]);
    const py = d.shell('py', { after: [rows], cwd: 'my scripts', env: { LEVEL: 3 } }, ['python3', 'job.py', 'a b', '$(touch ran)']);
    d.task('reader', { after: [py] }, async (ctx) => (await ctx.output(py)).inputs);
    d.shell('line', 'printf %s "$MILLRACE_CONF" > "$MILLRACE_OUTPUT"');`;
  const project = createProject({
    'dags/main.ts': dagFile('main', tasks, `{ schedule: '30 17 * * *', timezone: 'America/New_York' }`),
    'my scripts/job.py': [
      'import json, os, sys',
      'names = "DATE KEY START END DAG TASK RUN TRY SHADOW".split()',
      'json.dump({',
      '  "variables": [os.environ["MILLRACE_" + name] for name in names],',
      '  "conf": json.loads(os.environ["MILLRACE_CONF"]),',
      '  "inputs": json.load(open(os.environ["MILLRACE_INPUTS"])),',
      '  "arguments": sys.argv[1:], "level": os.environ["LEVEL"], "cwd": os.getcwd(),',
      '}, open(os.environ["MILLRACE_OUTPUT"], "w"))',
    ].join('\n'),
  });
  const { value } = await project.json('run', '--date', '2023-09-19', '--conf', JSON.stringify(conf));
  const [key, start, end] = ['20230919T2130Z', '2023-09-19T21:30:00.000Z', '2023-09-20T21:30:00.000Z'];
  expect(tasksOf(value, 'output')).toEqual({
    rows: [1, 2],
    py: {
      variables: ['2023-09-19', key, start, end, 'main', 'py', key, '1', 'false'],
      conf,
      inputs: { rows: [1, 2] },
      arguments: ['a b', '$(touch ran)'],
      level: '3',
      cwd: project.path('my scripts'),
    },
    reader: { rows: [1, 2] },
    line: conf,
  });
  expect([project.exists('ran'), project.exists('my scripts/ran')]).toEqual([false, false]);
});

test('exit code 99 skips, and each failure names its cause', async () => {
  const tasks = `
    d.shell('skips', ['python3', '-c', 'raise SystemExit(99)']);
    d.shell('midway', '(exit 3) | cat; echo not reached');
    d.shell('missing', ['no-such-program']);
    d.shell('cut', 'yes | head -1');
    d.shell('nowhere', { cwd: 'gone' }, 'true');
    d.shell('prose', 'echo done > "$MILLRACE_OUTPUT"');
    d.shell('latin', "printf '\\"caf\\\\351\\"' > \\"$MILLRACE_OUTPUT\\"");
    d.shell('endless', 'echo "[1e999]" > "$MILLRACE_OUTPUT"');
    d.shell('wordy', 'seq 1000; echo "No such table" >&2; exit 2');
    d.shell('windows', 'chmod +x job.sh; ./job.sh');
    d.shell('windows_too', ['bash', 'job.sh']);
    d.shell('wide', { env: { ROWS: 'x'.repeat(200_000) } }, 'true');
    d.shell('many', ['true', ...Array(100).fill('x'.repeat(100_000))]);
    d.shell('huge', 'echo 1695159000123456789 > "$MILLRACE_OUTPUT"');`;
  const { code, value } = await createProject({
    'dags/main.ts': dagFile('main', tasks),
    'job.sh': '#!/bin/bash\r\ntrue\r\n',
  }).json('run');
  const failed = (text) => ({ state: 'failed', reason: expect.stringContaining(text) });
  expect(value.tasks).toMatchObject({
    skips: { state: 'skipped' },
    midway: failed('exited with code 3'),
    missing: failed('a program was not found'),
    cut: failed('left a pipe early'),
    nowhere: failed('does not exist'),
    prose: failed('is not JSON'),
    latin: failed('is not UTF-8'),
    endless: failed('1e999 at [0], too large'),
    wordy: failed('exited with code 2. Its last lines: 997 | 998 | 999 | 1000 | No such table'),
    windows: failed('./job.sh has Windows line ends'),
    windows_too: failed('job.sh has Windows line ends'),
    wide: failed('bytes in $ROWS is more than the limit'),
    many: failed('together are more than the system takes'),
    huge: failed('too large to keep exactly'),
  });
  expect(code).toBe(1);
});

test('a command may be very long or have Windows line ends, and what it leaves running may finish', async () => {
  const tasks = String.raw`
    d.shell('long', ': ' + 'x'.repeat(200_000) + '; echo 1 > "$MILLRACE_OUTPUT"');
    d.shell('windows', '# it\'s read from a file\r\necho ok > windows\r\n');
    d.shell('meant', 'printf "a\r\n" > meant');
    d.shell('late', 'echo 2 > >(while kill -0 $$ 2>/dev/null; do :; done; seq 200000 | gzip > n.gz; cat > "$MILLRACE_OUTPUT")');
    d.task('spawns', async () => void (await import('node:child_process')).exec('seq 200000 | gzip | gunzip | tail -1 > spawned'));
    d.task('helper', async () => (await import('node:child_process')).spawn('cat').unref());`;
  const project = createProject({ 'dags/main.ts': dagFile('main', tasks) });
  const { code, value } = await project.json('run');
  expect(tasksOf(value, 'output')).toMatchObject({ long: 1, late: 2 });
  expect(['windows', 'meant', 'spawned'].map(project.read)).toEqual(['ok\n', 'a\r\n', '200000\n']);
  expect(code).toBe(0);
});

test('a command publishes what it wrote, and only if it succeeds', async () => {
  const tasks = `
    const to = (ctx) => 'out/' + ctx.task + '.csv';
    const write = 'echo "$(basename "$MILLRACE_PUBLISH")" > "$MILLRACE_PUBLISH"; ';
    d.shell('plain', { publish: to }, write);
    d.shell('own', { publish: async (ctx) => to(ctx) }, write + 'echo null > "$MILLRACE_OUTPUT"');
    d.shell('shadow', { publish: to, shadow: true }, write);
    d.shell('fails', { publish: to }, write + 'exit 1');
    d.shell('skips', { publish: to }, write + 'exit 99');
    d.shell('garbles', { publish: to }, write + 'echo { > "$MILLRACE_OUTPUT"');
    d.shell('forgets', { publish: to }, 'true');
    d.shell('escapes', { publish: () => '../out.csv' }, 'touch ran');
    d.shell('no_target', { publish: () => {} }, 'touch ran');`;
  const project = createProject({ 'dags/d.js': dagFile('d', tasks), 'data/out/fails.csv': 'old' });
  const { value } = await project.json('run', 'd');
  expect(value.tasks).toMatchObject({
    plain: { output: 'out/plain.csv' },
    own: { state: 'success', output: null },
    shadow: { output: '_shadow/out/shadow.csv' },
    skips: { state: 'skipped' },
    forgets: { state: 'failed', reason: expect.stringContaining('one file at $MILLRACE_PUBLISH') },
    escapes: { state: 'failed' },
    no_target: { state: 'failed', reason: expect.stringContaining('target') },
  });
  expect(['plain', 'own', 'fails'].map((name) => project.read(`data/out/${name}.csv`))).toEqual([
    'plain.csv\n',
    'own.csv\n',
    'old',
  ]);
  expect(
    ['data/out/skips.csv', 'data/out/garbles.csv', 'data/out/shadow.csv', 'ran'].filter(project.exists),
  ).toEqual([]);
});
