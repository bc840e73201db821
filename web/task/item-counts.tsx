import type { ReactNode } from 'react';
import { pace, useReadAll } from '../api/queries.ts';
import type { Graph, ItemCounts, TaskState } from '../api/types.ts';
import { Badge } from '../ui/badge.tsx';
import { byUrgency, isAtWork, looks, type State } from '../ui/states.ts';

/** The counts of a run's mapped tasks. Counting reads many records, so a run that stands still is read seldom. */
export function useMapped(
  dag: string,
  graph: Graph,
  run: { run: string; state: State } | undefined,
): { task: string; items: ItemCounts }[] | undefined {
  const input = run && graph.items.some(({ mapped }) => mapped) ? { dag, id: run.run } : undefined;
  const every = run && isAtWork(run.state) ? pace.live : pace.slow;
  return useReadAll('listMapped', input, { every, version: run?.state }).data?.items;
}

/** Of items or of tasks, by state. */
type Counts = Partial<Record<string, number>>;

/** The states that have a count, the most urgent first. */
export function statesIn(counts: Counts): { state: TaskState; words: string }[] {
  return (Object.keys(counts).filter((key) => key !== 'total') as TaskState[])
    .sort(byUrgency)
    .map((state) => ({
      state,
      words: `${(counts[state] ?? 0).toLocaleString('en-US')} ${state === 'queued' ? 'active' : looks[state].label.toLowerCase()}`,
    }));
}

export function CountChips({ counts }: { counts: Counts }): ReactNode {
  return (
    <span className="chips">
      {counts.total === 0 && 'No items'}
      {statesIn(counts).map(({ state, words }) => (
        <Badge key={state} state={state}>
          {words}
        </Badge>
      ))}
    </span>
  );
}
