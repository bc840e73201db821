/** A run notes when it first had what each deadline asks for, so that no later clear can take that back. */
import { type Draft, phaseOf } from '../run/draft.ts';
import type { Run } from '../run/run.ts';
import type { TaskRecord } from '../task-record.ts';
import { deadlinesOf, taskIdOf } from './deadline.ts';
import { isProduction, prospectsOf } from './prospect.ts';

/** `records` are those that the draft has just absorbed. Their times count, however late a scheduler reads them. */
export function noteDeliveries(draft: Draft, records: ReadonlyMap<string, TaskRecord> = new Map()): void {
  const { graph, run } = draft;
  const deadlines = deadlinesOf(graph);
  if (deadlines.length === 0 || !run.interval) return;
  const { end } = run.interval;
  const endOf = (id: string | undefined): number | undefined => records.get(id ?? '')?.tries.at(-1)?.endedAt;

  for (const id of records.keys()) {
    const [task, at] = [graph.indexOf.get(id), endOf(id)];
    if (task !== undefined && at !== undefined && isProduction(graph, task) && at >= (run.lastEnd?.at ?? 0))
      run.lastEnd = { task: id, at };
  }
  const prospects = prospectsOf(draft);
  run.delivered = deadlines.map((deadline, index) => {
    const known = run.delivered?.[index] ?? null;
    if (known !== null || prospects.of(deadline) !== 'delivered') return known;
    const { task } = deadline;
    const ranItself = task !== undefined && ['succeeded', 'skippedItself'].includes(phaseOf(draft, task));
    const own = ranItself ? endOf(taskIdOf(graph, deadline)) : undefined;
    const at = records.size > 0 ? (own ?? run.lastEnd?.at) : undefined;
    return (at ?? draft.now) - end;
  });
}

export function deliveredAt(run: Run | undefined, deadline: number): number | undefined {
  const after = run?.delivered?.[deadline] ?? undefined;
  return after === undefined || !run?.interval ? undefined : run.interval.end + after;
}
