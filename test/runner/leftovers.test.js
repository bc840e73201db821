import * as fs from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { isSurelyGone } from '../../src/runner/spawn/leftovers.ts';
import { thisMoment } from '../../src/runner/spawn/new-processes.ts';

vi.mock('node:fs');
const onLinux = test.runIf(process.platform === 'linux');
const MARK = '212345678901234';
let files, started;

/** Adds a process to a made-up /proc. */
function start(pid, { mark = 'unlimited', isThread = false } = {}) {
  const fields = Object.assign(Array(50).fill(0), { 0: 'S', 2: pid, 35: isThread ? -1 : 17 });
  files.set(`/proc/${pid}/stat`, `${pid} (sleep) ${fields.join(' ')}`);
  files.set(`/proc/${pid}/limits`, `Max file locks ${mark} ${mark} locks`);
  files.set('/proc/sys/kernel/ns_last_pid', `${pid}\n`);
  files.set('/proc/stat', `cpu 1\nprocesses ${++started}\n`);
}

beforeEach(() => {
  [files, started] = [new Map(), 0];
  for (let pid = 5_001_000; pid < 5_002_000; pid++) start(pid);
  vi.resetAllMocks();
  fs.readFileSync.mockImplementation((path) => files.get(path) ?? expect.unreachable());
  fs.existsSync.mockImplementation((path) => files.has(`${path}/stat`));
  fs.readdirSync.mockImplementation(() => [...files.keys()].map((path) => path.split('/')[2]));
});

const family = () => ({ group: process.pid, mark: MARK, since: thisMoment() });

onLinux('the search for leftovers reads nothing of older processes, and takes no thread for one', () => {
  const own = family();
  start(5_002_000);
  start(5_002_001, { mark: MARK, isThread: true });
  expect(isSurelyGone(own)).toBe(true);
  start(5_002_002, { mark: MARK });
  expect(isSurelyGone(own)).toBe(false);
  expect(fs.readdirSync).not.toHaveBeenCalled();
  expect(fs.readFileSync.mock.calls.join()).not.toContain('/proc/5001');
});

onLinux.each([
  ['have begun again from the bottom', () => undefined],
  ['have gone all the way round', () => ((started += 32_768), start(5_002_000))],
  ['are not told', () => files.delete('/proc/sys/kernel/ns_last_pid')],
])('a leftover is found when the numbers of processes %s', (_, then) => {
  const own = family();
  start(5_000_000, { mark: MARK });
  then();
  expect(isSurelyGone(own)).toBe(false);
});
