/** The processes that a task has started and not waited for. */
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration, SECOND } from '../../core/time/duration.ts';
import { type Moment, pidsSince, readProc } from './new-processes.ts';
import type { Family } from './spawn-marked.ts';

/** Enough for a compressor or a `tee` to write out what it was last given. */
export const LEFTOVER_PATIENCE = 10 * SECOND;
/** What a failed task left running gets only the time to pass its last lines on. */
export const PATIENCE_AFTER_FAILURE = SECOND;
const LONGEST_PAUSE_MS = 200;

/** Those of a family that began after some moment. */
interface Offspring extends Family {
  since: Moment;
}

interface Leftover {
  /** A negative one stands for a process group. */
  pid: number;
  name: string;
}

/** Waits for the rest of a family to end, and kills those that do not. Resolves to their names. */
export async function endLeftovers(
  family: Offspring,
  patience: number,
  signal: AbortSignal,
): Promise<string[]> {
  const until = performance.now() + patience;
  let left = leftoversOf(family);
  for (let pause = 2; left.length > 0 && performance.now() < until && !signal.aborted; pause *= 2) {
    await delay(Math.min(pause, LONGEST_PAUSE_MS));
    left = leftoversOf(family);
  }
  const killed = new Map<number, string>();
  while (left.length > 0) {
    for (const { pid, name } of left) {
      sendSignal(pid, 'SIGKILL');
      killed.set(pid, name);
    }
    left = leftoversOf(family).filter(({ pid }) => !killed.has(pid));
  }
  return [...new Set(killed.values())];
}

export function describeKilled(names: readonly string[]): string {
  return `left ${names.join(', ')} running, which was killed after ${formatDuration(LEFTOVER_PATIENCE)} and may not have finished its work`;
}

/** False if there is no such process, or it is not ours. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Outside Linux, a process cannot tell what else is in its own group. */
export function isSurelyGone(family: Offspring): boolean {
  return process.platform === 'linux' && listedInProc(family).length === 0;
}

function leftoversOf(family: Offspring): Leftover[] {
  if (process.platform === 'linux') return listedInProc(family);
  const { group } = family;
  return group !== process.pid && sendSignal(-group, 0) ? [{ pid: -group, name: 'a process' }] : [];
}

let ownBirth: number | undefined;

function listedInProc({ group, mark, since }: Offspring): Leftover[] {
  ownBirth ??= statusOf(process.pid)?.born ?? 0;
  const seen = new Set([process.pid]);
  const found: Leftover[] = [];
  // One that ends while we look may have started another, which only a new listing has.
  for (let again = true; again && found.length === 0;) {
    again = false;
    // A fork is made ahead of its try.
    for (const pid of [group, ...pidsSince(since)]) {
      if (seen.has(pid)) continue;
      seen.add(pid);
      const status = statusOf(pid);
      if (status && (status.born < ownBirth || status.isThread)) continue;
      const limits = status?.alive ? readProc(`${pid}/limits`) : '';
      if (!status || limits === '') again = true;
      else if (status.group === group || limits.includes(` ${mark} `)) found.push({ pid, name: status.name });
    }
  }
  return found;
}

interface Status {
  name: string;
  /** A process that has ended stays listed until it is reaped, which on Lambda is never. */
  alive: boolean;
  group: number;
  born: number;
  isThread: boolean;
}

function statusOf(pid: number): Status | undefined {
  // Most are gone, and a read that fails costs many times more than this look.
  if (!existsSync(`/proc/${pid}`)) return undefined;
  const [, name, rest] = /\((.*)\) (.*)/s.exec(readProc(`${pid}/stat`)) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  const fields = rest.split(' ');
  return {
    name: `"${name}"`,
    alive: !/^[ZX]/.test(rest),
    group: Number(fields[2]),
    born: Number(fields[19]),
    isThread: fields[35] === '-1',
  };
}
