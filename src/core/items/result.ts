/** A mapped task's result, from those of its items. */
import { wholeShare } from '../base/whole-share.ts';
import { countOf, listOf } from '../base/words.ts';
import { childrenNamed, taskAt } from '../graph/graph.ts';
import { endings, type Ending } from '../graph/rules.ts';
import { itemTaskId } from '../graph/slice-graph.ts';
import type { MapSpec } from '../graph/spec.ts';
import { addEvent, setPhase, type Draft } from '../run/draft.ts';
import { mappingOf, setMapping } from '../run/mapping.ts';
import { withChoice } from '../run/outcomes.ts';
import { hasFailed, isSpoilt, phaseOfCode, stateOf, type Phase, type TaskState } from '../run/phase.ts';
import type { Trace } from '../task/task-record.ts';
import { sliceOf } from './follow.ts';

const FAILURES_NAMED = 5;

export type ItemCounts = { total: number } & Partial<Record<TaskState, number>>;

export function countItems(phases: readonly Phase[]): ItemCounts {
  const counts: ItemCounts = { total: phases.length };
  for (const phase of phases) counts[stateOf(phase)] = (counts[stateOf(phase)] ?? 0) + 1;
  return counts;
}

/** The phases of one mapped task's items in a slice, in order. */
export function itemPhases(slice: Pick<Draft, 'graph' | 'run' | 'phases'>, id: string): Phase[] {
  return Array.from({ length: sliceOf(slice.run).count }, (_, at) =>
    phaseOfCode(slice.phases[slice.graph.indexOf.get(itemTaskId(id, at)) ?? -1]),
  );
}

export interface ItemsResult {
  phase: Phase;
  reason: string;
}

export function resultOfItems({ tolerate, isSeenByItem }: MapSpec, phases: readonly Phase[]): ItemsResult {
  const { total, failed = 0, upstream_failed: blocked = 0, cancelled = 0, skipped = 0 } = countItems(phases);
  const allowed = !tolerate ? 0 : 'count' in tolerate ? tolerate.count : wholeShare(total, tolerate.share);
  if (failed + blocked > allowed) {
    const indexes = phases.flatMap((phase, index) => (hasFailed(phase) ? String(index) : []));
    const limit = tolerate ? `, and it tolerates ${allowed}` : '';
    const reason = `${failed + blocked} of ${countOf(total, 'item')} failed${limit}: ${indexes.length > 1 ? 'items' : 'item'} ${listOf(indexes, FAILURES_NAMED)}.`;
    return { phase: failed > 0 ? 'failed' : 'itemsBlocked', reason };
  }
  if (cancelled > 0)
    return { phase: 'cancelled', reason: `${countOf(cancelled, 'item')} had been cancelled.` };
  if (total === 0 && isSeenByItem) return { phase: 'skippedItself', reason: 'Its list is empty.' };
  if (total > 0 && skipped === total) return { phase: 'skippedItself', reason: 'Every item was skipped.' };
  return { phase: 'succeeded', reason: '' };
}

/** Ends a mapped task. A mapped branch follows each child that any of its items chose. */
export function endItems(
  draft: Draft,
  task: number,
  { phase, reason }: ItemsResult,
  phases: readonly Phase[],
  output?: string,
  trace?: Trace,
): void {
  const { run, graph } = draft;
  const { id, map = '', kind } = taskAt(graph, task);
  const mapping = mappingOf(run, map);
  const failing = (mapping?.failing ?? [])
    .filter((other) => other !== id)
    .concat(phases.some(isSpoilt) ? id : []);
  const ways = new Set(
    phases.map((one) => (stateOf(one) === 'cancelled' ? 'upstream_failed' : stateOf(one))),
  );
  const own = ways.size > 0 ? endings.filter((ending) => ways.has(ending)) : (['skipped'] as Ending[]);
  const seen = graph.spec.maps?.[map]?.isSeenByItem && { endings: { ...mapping?.endings, [id]: own } };
  if (mapping) setMapping(run, map, { ...mapping, failing, ...seen });
  if (kind === 'branch' && output !== undefined) {
    const ids = new Set((JSON.parse(output) as (string[] | null)[]).flatMap((chosen) => chosen ?? []));
    run.choices = { ...run.choices, [task]: [...ids].flatMap((one) => childrenNamed(graph, task, one)) };
  }
  setPhase(draft, task, phase, withChoice(trace, run.choices[task]));
  if (phase === 'succeeded') addEvent(draft, 'task.succeeded', task);
  if (phase === 'failed') addEvent(draft, 'task.failed', task, reason);
}
