import { existsSync, readFileSync } from 'node:fs';
import type { TryResult } from '../sandbox.ts';
import { describeExit, type Exit } from '../spawn/spawn-marked.ts';

/** Makes the function that gives a try's result when its process has ended without one. */
export function judgeOfExits(): (exit: Exit, outputTail?: string) => TryResult {
  let oomKills = countOomKills();
  return (exit, outputTail = '') => {
    const before = oomKills;
    oomKills = countOomKills();
    if (outputTail.includes('heap out of memory') || (exit.signal === 'SIGKILL' && oomKills > before)) {
      return { kind: 'failed', crashed: true, reason: 'It ran out of memory.' };
    }
    const reason = `Its process ${describeExit(exit)} before the task had ended.`;
    return exit.signal === 'SIGKILL' || exit.error
      ? { kind: 'lost', cause: 'died', reason }
      : { kind: 'failed', crashed: true, reason };
  };
}

/** Linux counts the processes that it has killed for memory. Any other SIGKILL is no fault of the task. */
function countOomKills(): number {
  const stats = existsSync('/proc/vmstat') ? readFileSync('/proc/vmstat', 'utf8') : '';
  return Number(/^oom_kill (\d+)/m.exec(stats)?.[1] ?? 0);
}
