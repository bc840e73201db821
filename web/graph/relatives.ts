import type { GraphTask } from '../api/types.ts';

/** A task with all that is upstream of it, downstream of it, or both. `tasks` has parents first, so one pass finds each. */
export function relativesOf(tasks: readonly GraphTask[], task: number, side: string): Set<number> {
  const [above, below] = [new Set([task]), new Set([task])];
  for (let at = task; at >= 0 && side !== 'downstream'; at--) {
    if (above.has(at)) for (const parent of tasks[at]?.after ?? []) above.add(parent);
  }
  for (let at = task; at < tasks.length && side !== 'upstream'; at++) {
    if (tasks[at]?.after.some((parent) => below.has(parent))) below.add(at);
  }
  return new Set([...above, ...below]);
}
