/** A user's project in a temporary folder, and the real command run inside it. */
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { quickEnvironment } from './quick-environment.js';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const BIN = join(REPOSITORY, 'bin/millrace.js');
const SIGKILL_BIT = 1n << 8n;

/**
 * The first line of each file from `dagFile`. A task calls `note(file, text)` to add a line to a
 * file, and `await gate(file)` to wait until the test has made one.
 */
const PRELUDE = [
  "import { dag } from 'millrace';",
  "import fs from 'node:fs';",
  "const note = (file, text = '') => fs.appendFileSync(file, text + '\\n');",
  'const gate = async (file) => { while (!fs.existsSync(file)) await new Promise((go) => setTimeout(go, 20)); };',
].join(' ');

/** A file that exports one DAG, with the source of its options and of its tasks. */
export function dagFile(id, tasks, options = '{}') {
  return `${PRELUDE}\nexport default dag(${JSON.stringify(id)}, ${options}, (d) => {${tasks}\n});\n`;
}

/** Polls until `check` returns something truthy. */
export function until(check) {
  return vi.waitUntil(check, { timeout: 90_000, interval: 25 });
}

/** A process that has ended but is not reaped, or that has a SIGKILL pending, runs no more and is not alive. */
export function isAlive(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=,pending=', '-p', String(pid)], { encoding: 'utf8' });
  const [state, pending] = stdout.trim().split(/\s+/);
  return /^[^Z]/.test(state) && (BigInt(`0x${pending}`) & SIGKILL_BIT) === 0n;
}

/** Each task's state, or another of its fields, by id. */
export function tasksOf(run, field = 'state') {
  return Object.fromEntries(Object.entries(run.tasks).map(([id, task]) => [id, task[field]]));
}

/** The project and its processes last until the test ends. Its path always holds a space. */
export function createProject(files = {}, env = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'millrace-test-')));
  const root = join(folder, 'my project');
  const path = (file) => join(root, file);
  const started = [];
  fs.mkdirSync(root);
  onTestFinished(async () => {
    for (const command of started) command.kill('SIGKILL');
    await Promise.all(started.map((command) => command.ended));
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  function write(file, content = '') {
    fs.mkdirSync(dirname(path(file)), { recursive: true });
    fs.writeFileSync(path(file), content);
  }

  function spawnHere(program, args) {
    const child = spawn(program, args, {
      cwd: root,
      env: { ...quickEnvironment(), TMPDIR: folder, ...env },
    });
    const command = {
      stdout: '',
      stderr: '',
      kill: (signal) => child.kill(signal),
      type: (text) => child.stdin.write(text),
      said: (text) => until(() => (command.stdout + command.stderr).includes(text)),
    };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (command[stream] += text));
    command.ended = new Promise((resolve) => {
      child.on('close', (code) => resolve({ code, stdout: command.stdout, stderr: command.stderr }));
    });
    started.push(command);
    return command;
  }

  const start = (...args) => spawnHere(process.execPath, [BIN, ...args]);
  const exists = (file) => fs.existsSync(path(file));
  const read = (file) => fs.readFileSync(path(file), 'utf8');
  const lines = (file) => (exists(file) ? read(file).split('\n').slice(0, -1) : []);
  for (const [file, content] of Object.entries(files)) write(file, content);

  return {
    path,
    write,
    exists,
    read,
    lines,
    start,
    remove: (file) => fs.rmSync(path(file), { recursive: true }),
    /** Waits until tasks have noted this many lines in a file, and gives them. */
    noted: (file, count = 1) => until(() => lines(file).length >= count && lines(file)),
    run: (...args) => start(...args).ended,
    /** Runs a command with --json. It throws unless stdout is exactly one JSON value. */
    async json(...args) {
      const result = await start(...args, '--json').ended;
      return { ...result, value: JSON.parse(result.stdout) };
    },
    /** As `start`, on a terminal. All that it shows arrives as `stdout`. */
    startOnTerminal: (...args) =>
      spawnHere('python3', [
        '-c',
        'import os, pty, sys; os.environ["TERM"] = "xterm"; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))',
        ...[process.execPath, BIN, ...args],
      ]),
  };
}
