/** Counts of tasks or items, in words. */
import { countOf } from '../base/words.ts';
import type { ItemCounts } from '../items/result.ts';
import type { TaskState } from '../run/phase.ts';

/** Counts come from a run's record, which cannot tell a queued task from a running one. So both are called active. */
export function describeCounts(counts: Partial<Record<TaskState, number>>): string {
  return Object.entries(counts)
    .map(([state, count]) => `${count} ${state === 'queued' ? 'active' : state}`)
    .join(', ');
}

/** `3 items: 2 success, 1 failed` */
export function describeItems({ total, ...counts }: ItemCounts): string {
  return `${countOf(total, 'item')}${total > 0 ? `: ${describeCounts(counts)}` : ''}`;
}
