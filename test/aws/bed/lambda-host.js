/** What Lambda does to a function's processes: nothing reaps their orphans, and all stand still between calls. */
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const ON_LINUX = process.platform === 'linux';
/** PR_SET_CHILD_SUBREAPER outlasts an exec, and Node waits only for the processes that it has started itself. */
const ADOPT_ORPHANS =
  'import ctypes, os, sys; assert ctypes.CDLL(None).prctl(36, 1, 0, 0, 0) == 0; os.execv(sys.argv[1], sys.argv[1:])';

const frozen = new Set();
let python, guard;

/** Options for `fork` that make the process adopt every orphan below it. Only Linux can. */
export function underFirstProcess() {
  if (!ON_LINUX) return { execArgv: [] };
  if (!existsSync(`/proc/self/task/${process.pid}/children`))
    throw new Error('The bed needs a kernel that lists the children of a process in /proc.');
  // A version manager's shim would be slow to start each time.
  python ??= execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).trim();
  return { execPath: python, execArgv: ['-I', '-S', '-c', ADOPT_ORPHANS, process.execPath] };
}

/** The ids of the processes below one. Each thread lists its own children, so the rest of the machine costs nothing. */
function idsBelow(pid) {
  return orNothing(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap((thread) => procFile(pid, `task/${thread}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...idsBelow(child)]);
}

/** The processes below one, each as `{ pid, state }`, with the state's letter from `ps`. */
export function descendantsOf(root) {
  return idsBelow(root).flatMap((pid) => {
    const [, state] = /.*\) (\S)/s.exec(procFile(pid, 'stat')) ?? [];
    return state ? { pid, state } : [];
  });
}

/** Stops a process and all below it. Returns the function that lets them go on. */
export function freeze(root) {
  const pids = [root, ...idsBelow(root)];
  for (const pid of pids) frozen.add(pid);
  tellGuard();
  for (const pid of pids) send(pid, 'SIGSTOP');
  return () => {
    for (const pid of pids.splice(0).reverse()) if (frozen.delete(pid)) send(pid, 'SIGCONT');
    tellGuard();
  };
}

/** If the test dies, the guard thaws what is frozen, which then sees its parent gone and ends. */
function tellGuard() {
  if (!guard) {
    const script = 'while read -r line; do pids=$line; done; kill -CONT $pids';
    guard = spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    guard.unref();
    guard.stdin.unref();
  }
  guard.stdin.write(`${[...frozen].join(' ')}\n`);
}

/** A process may end at any moment. */
function orNothing(read, nothing) {
  try {
    return read();
  } catch {
    return nothing;
  }
}

function procFile(pid, name) {
  return orNothing(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'), '');
}

function send(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
