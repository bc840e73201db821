/** What people do in Python, run by the real command. */
import { expect, test } from 'vitest';
import { createProject, dagFile, isAlive, tasksOf, until } from '../support/project.js';

const HEAD = 'import collections, datetime, decimal, logging, os, subprocess, sys, threading, time\n';

/** A project with one task for each function, which is given by its body. */
function projectOf(bodies, { options = {}, files = {}, top = '', env } = {}) {
  const names = Object.keys(bodies);
  const code = names.map((name) => `def ${name}(ctx):\n    ${bodies[name].replaceAll('\n', '\n    ')}\n`);
  const tasks = names.map((name) => `d.python('${name}', ${options[name] ?? '{}'}, 'jobs/a.py:${name}');`);
  return createProject(
    { 'dags/d.js': dagFile('d', tasks.join('\n')), 'jobs/a.py': HEAD + top + code.join(''), ...files },
    env,
  );
}
const endsOf = ({ value }) =>
  Object.fromEntries(
    Object.entries(value.tasks).map(([id, task]) => [
      id,
      task.state === 'success' ? task.output : `${task.state}: ${task.reason}`,
    ]),
  );
const holds = (words) => expect.stringContaining(words);

test('a value arrives as it was, or the reason names its place', async () => {
  const cases = {
    exact: [
      '{"a": (1, 2.5, True, None), "é": 2**53 - 1, "c": collections.Counter("aa")}',
      { a: [1, 2.5, true, null], é: 2 ** 53 - 1, c: { a: 2 } },
    ],
    zero: ['0', 0],
    empty: ['""', ''],
    half_a_character: ['"\\udc80"', '\udc80'],
    big: ['{"ids": [2**53 + 1]}', holds('at ids[0], an integer that is too large')],
    infinite: ['[-float("inf")]', holds('at [0], -Infinity')],
    key: ['{"by day": {1: 2}}', holds('at ["by day"], the key 1, which is no string')],
    time: [
      '{"at": datetime.datetime.now()}',
      holds('at at, a datetime, which JSON cannot hold. Use .isoformat().'),
    ],
    money: ['decimal.Decimal("1.10")', holds('holds a Decimal')],
    group: ['{1}', holds('holds a set')],
    named: ['collections.namedtuple("Row", "a")(1)', holds('._asdict()')],
    lazy: ['(n for n in [1])', holds('holds a generator')],
    loop: ['(lambda a: a.append(a) or a)([])', holds('at [0], itself')],
    huge: ['["x" * 2**20] * 10**6', holds('past the limit of 67,108,864 bytes')],
    state: ['ctx.later("1s", {"seen": {1}})', holds('The state holds, at seen, a set')],
    naive: ['ctx.later(datetime.datetime.now())', holds('A datetime with no zone')],
    unwritten: ['bool(ctx.publish("a.txt"))', holds('write "with ctx.publish(target) as path:"')],
  };
  const pick = (part) => Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, part(one)]));
  const bodies = {
    ...pick(([code]) => `return ${code}`),
    large: 'return "é" * 3_000_000',
    after: 'return len(ctx.output("large"))',
  };
  const project = projectOf(bodies, { options: { after: "{ after: 'large' }" } });
  expect(endsOf(await project.json('run', 'd'))).toMatchObject({
    ...pick(([, end]) => end),
    after: 3_000_000,
  });
});

test('a function behaves as a script does, and what it prints is in its log, masked', async () => {
  const project = projectOf(
    {
      prints: `print("out 価格"); print("err", file=sys.stderr); logging.getLogger("job").info("told")
subprocess.run("echo child $TOKEN >/dev/stderr", shell=True); print("no end", end="")`,
      raises: 'helper.fail()',
      exits: 'sys.exit()',
      exits_badly: 'sys.exit("No rows.")',
      exits_to_skip: 'sys.exit(99)',
      dies: 'os._exit(3)',
      crashes: 'os.abort()',
      closes: 'sys.stdout.close(); os.close(1); return 1',
      reads: 'return [open("notes.txt").read(), sys.stdin.read(), LEVEL, sys.argv[1:]]',
      leaves_open:
        'global kept; kept = open("kept.txt", "w"); kept.write("kept")\nthreading.Timer(0.01, lambda: kept.write(" late")).start()',
      spoils: 'SEEN.append(1); os.chdir("/"); os.environ["LEVEL"] = "spoilt"',
      starts_clean: 'return [SEEN, os.path.exists("notes.txt"), os.environ.get("LEVEL")]',
      pool: 'import multiprocessing\nwith multiprocessing.Pool(2) as pool: return pool.map(helper.twice, [1, 2])',
      threads:
        'from concurrent.futures import ThreadPoolExecutor as Pool\nreturn sum(map(len, Pool(8).map(ctx.secret, ["token"] * 50)))',
      background: 'subprocess.Popen("sleep 0.1; echo done > background.txt", shell=True)',
      awaits_it: 'return open("background.txt").read()',
    },
    {
      top: 'import helper\nfrom . import helper as same\nfrom lib.units import KILO\nSEEN = []\nLEVEL = os.environ.get("LEVEL")\n',
      options: {
        prints: "{ secrets: ['token'] }",
        reads: '{ env: { LEVEL: 3 } }',
        starts_clean: "{ after: 'spoils' }",
        awaits_it: "{ after: 'background' }",
      },
      files: {
        'jobs/helper.py':
          '\ufeffdef twice(n):\r\n    return 2 * n\r\ndef fail():\r\n    return {}["día"]\r\n',
        'lib/units.py': 'KILO = 1000',
        'notes.txt': 'notes',
        '.env': 'TOKEN=seven77',
      },
    },
  );
  expect(endsOf(await project.json('run', 'd'))).toEqual({
    raises: holds("jobs/helper.py:4: KeyError: 'día'"),
    exits_badly: holds('SystemExit: No rows.'),
    exits_to_skip: holds('skipped'),
    dies: holds('exited with code 3'),
    crashes: holds('SIGABRT'),
    closes: 1,
    reads: ['notes', '', '3', []],
    starts_clean: [[], true, null],
    pool: [2, 4],
    threads: 350,
    awaits_it: 'done\n',
  });
  expect([project.read('kept.txt'), project.exists('jobs/__pycache__')]).toEqual(['kept late', false]);
  const [prints, raises] = await Promise.all(
    ['prints', 'raises'].map((task) => project.run('logs', 'd', task)),
  );
  expect(prints.stdout).toContain('out 価格\nerr\nINFO:job:told\nchild ***\nno end');
  expect(raises.stdout).toMatch(
    /Traceback.*\n.*a\.py", line \d+, in raises\n[^]*helper\.py", line 4, in fail/,
  );
});

test('a file is imported once, unless forks could not share what that makes', async () => {
  const tops = {
    plain: 'def work(): return 1',
    thread:
      'from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()\ndef work(): return pool.submit(int, 1).result()',
    file: 'rows = open("rows.txt", "rb", buffering=0)\ndef work(): return int(rows.read())',
    seeded:
      'import random\nrandom.seed(1)\ndef work(): return int(random.random() == random.Random(1).random())',
    temporary:
      'import tempfile\nfolder = tempfile.TemporaryDirectory()\ndef work(): return int(os.path.isdir(folder.name))',
  };
  const files = Object.entries(tops).map(([name, top]) => [
    `mis trabajos/é_${name}.py`,
    `import os\nIMPORTER = os.getpid()\n${top}\ndef main(ctx): return [work(), IMPORTER == os.getpid()]`,
  ]);
  const tasks = Object.keys(tops).map(
    (name) => `d.python('${name}', { each: [1, 2] }, 'mis trabajos/é_${name}.py:main');`,
  );
  const project = createProject({
    ...Object.fromEntries(files),
    'rows.txt': '1',
    'dags/d.js': dagFile('d', tasks.join('')),
  });
  const twice = (anew) => [
    [1, anew],
    [1, anew],
  ];
  const run = await project.json('run', 'd');
  expect(endsOf(run)).toEqual({
    plain: twice(false),
    thread: twice(true),
    file: twice(true),
    seeded: twice(true),
    temporary: twice(true),
  });
});

test('a file that an import read is read again once a task has changed it', async () => {
  const project = projectOf(
    { writes: 'open("rate.txt", "w").write("2")', reads: 'return RATE' },
    {
      top: 'RATE = open("rate.txt").read()\n',
      options: { reads: "{ after: 'writes' }" },
      files: { 'rate.txt': '1' },
    },
  );
  expect(endsOf(await project.json('run', 'd')).reads).toBe('2');
});

const NOTE_PIDS = `escapee = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pids", "a").write(f"{os.getpid()} {escapee.pid} {os.getppid()}\\n")\n`;
const pidsIn = (lines) => lines.flatMap((line) => line.split(' ').map(Number));

test('a cancel runs `finally`, tells a task that watches its signal, and kills one that goes on', async () => {
  const project = projectOf({
    tidy: `try:\n    ${NOTE_PIDS.replace('\n', '\n    ')}    time.sleep(600)\nfinally: open("ended", "a").write("finally\\n")`,
    watches: `ctx.signal.aborted\n${NOTE_PIDS}ctx.signal.wait(); open("ended", "a").write("signal\\n")`,
    stubborn: `import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n${NOTE_PIDS}time.sleep(600)`,
  });
  const running = project.start('run', 'd', '--id', 'r');
  const pids = pidsIn(await project.noted('pids', 3));
  await project.run('cancel', 'd', '--id', 'r', '--yes');
  await running.ended;
  expect(project.lines('ended').sort()).toEqual(['finally', 'signal']);
  expect(pids.filter(isAlive)).toEqual([]);
});

test('a try whose fork, server or engine is killed leaves no process, and runs again with no retry', async () => {
  const project = projectOf({
    a: `${NOTE_PIDS}while not os.path.exists("go"): time.sleep(0.02)\nescapee.kill(); return "done"`,
  });
  const pidsOf = async (turn) => pidsIn((await project.noted('pids', turn)).slice(-1));
  const running = project.start('run', 'd', '--id', 'r');
  const [fork, escapee] = await pidsOf(1);
  process.kill(fork, 'SIGKILL');
  const [second, , server] = await pidsOf(2);
  expect(isAlive(escapee)).toBe(false);
  for (const pid of [server, second]) process.kill(pid, 'SIGKILL');
  await pidsOf(3);
  running.kill('SIGKILL');
  await until(() => !pidsIn(project.lines('pids')).some(isAlive));
  project.write('go');
  expect(tasksOf((await project.json('run', 'd', '--id', 'r')).value, 'output')).toEqual({ a: 'done' });
});

test('an import that is killed begins again, and one that always is counts as a mistake', async () => {
  const killedUntil = (turn) =>
    `open("imports", "a").write("x\\n")\nif len(open("imports").readlines()) < ${turn}: os.kill(os.getpid(), 9)\n`;
  const project = projectOf({ a: 'return "done"' }, { top: killedUntil(3) });
  expect(endsOf(await project.json('run', 'd', '--id', 'r'))).toEqual({ a: 'done' });
  const hopeless = projectOf({ a: 'return "done"' }, { top: killedUntil(100) });
  expect((await hopeless.run('check')).stdout).toMatch(/SIGKILL before it had imported jobs.a.py/);
  expect(hopeless.lines('imports')).toHaveLength(8);
});
