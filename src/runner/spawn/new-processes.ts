/** Linux numbers processes in turn, so those that began after some moment can be named without a list of them all. */
import { readdirSync, readFileSync } from 'node:fs';

/** Up to this many numbers are tried one by one. It is far too few for the numbers to have gone all the way round. */
const FEW = 500;

/** How far the system has come with starting processes. A count that it does not give is NaN. */
export interface Moment {
  lastPid: number;
  started: number;
}

export function thisMoment(): Moment {
  return {
    lastPid: parseInt(readProc('sys/kernel/ns_last_pid')),
    started: Number(/^processes (\d+)/m.exec(readProc('stat'))?.[1]),
  };
}

/** Numbers among which is that of every process that began after a moment. Some may be those of threads, or of nothing. */
export function pidsSince(since: Moment): number[] {
  const now = thisMoment();
  const count = now.lastPid - since.lastPid;
  if (count >= 0 && count <= FEW && now.started - since.started <= FEW)
    return Array.from({ length: count }, (_, at) => since.lastPid + 1 + at);
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** Empty if there is no such file, as when its process is gone. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}
