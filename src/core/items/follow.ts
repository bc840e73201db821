/** A slice's side: it brings its items in line with what their run has stored. */
import { taskAt, type Graph } from '../graph/graph.ts';
import type { ParentState } from '../graph/rules.ts';
import type { TaskSpec } from '../graph/spec.ts';
import { overrule, phaseOf, releaseIn, setPhase, type Draft } from '../run/draft.ts';
import {
  readSliceId,
  sliceRef,
  type ItemList,
  type ItemOrder,
  type ItemScope,
  type Mapping,
  type Slice,
} from '../run/mapping.ts';
import { moveDraft } from '../run/move.ts';
import { codeOf, isDone, isSpoilt, isUnfinished, type Phase } from '../run/phase.ts';
import { blankRun, type Run } from '../run/run.ts';
import { settle } from '../run/settle.ts';
import { judgeOf } from '../run/verdicts.ts';

const STAND_IN: Record<ParentState, Phase> = {
  success: 'succeeded',
  failed: 'failed',
  skipped: 'skippedItself',
  upstream_failed: 'upstreamFailed',
  unfinished: 'none',
};

export function standInPhase(seen: ParentState): Phase {
  return STAND_IN[seen];
}

const MEANT_FOR: Record<NonNullable<ItemScope['only']>, (phase: Phase) => boolean> = {
  unfinished: (phase) => phase === 'none' || isUnfinished(phase),
  failed: isSpoilt,
  blocked: (phase) => phase === 'upstreamFailed',
  undone: (phase) => !isDone(phase) || phase === 'skippedByRule' || phase === 'skippedByBranch',
};

/** A slice's run, as the slice reads it. */
export interface Owner {
  draft: Draft;
  map: string;
  mapping: Mapping;
  list: ItemList;
  /** The graph of its slices. */
  graph: Graph;
}

export function blankSlice(
  { draft, mapping, graph }: Pick<Owner, 'draft' | 'mapping' | 'graph'>,
  index: number,
): Run {
  const { run } = draft;
  const report = {
    walk: 0,
    opened: 0,
    lent: 0,
    returned: 0,
    wants: 0,
    hasBacklog: false,
    isActive: false,
    unfinished: [],
    failing: [],
  };
  return {
    ...blankRun(graph, sliceRef(run, mapping, index).run, run.interval, run.request),
    updates: run.updates,
    slice: { first: 0, count: 0, since: 0, generation: run.generation, outputs: {}, report },
  };
}

export function sliceOf({ slice, id }: Pick<Run, 'slice' | 'id'>): Slice {
  if (!slice) throw new Error(`The run ${id} holds no items.`);
  return slice;
}

/** The tasks of a slice that are items of its list, each with its mapped task. */
function* itemsIn({
  graph,
  run,
}: Pick<Draft, 'graph' | 'run'>): Generator<[number, NonNullable<TaskSpec['itemOf']>]> {
  const { count } = sliceOf(run);
  for (const [task, { itemOf }] of graph.spec.tasks.entries()) {
    if (itemOf && itemOf.at >= count) return;
    if (itemOf) yield [task, itemOf];
  }
}

/** Whether its items are no longer those of the list, or of any. They are then stopped, and only after that forgotten. */
export function isOutdated({ run }: Draft, owner: Owner | undefined): boolean {
  return sliceOf(run).since !== owner?.list.since;
}

/** Returns the slice on its run's newest graph, with every order carried out and the items of running tasks opened. */
export function followOwner(before: Draft, owner: Owner): Draft {
  const draft = before.graph.hash === owner.graph.hash ? before : moveDraft(before, owner.graph);
  const { run, graph } = draft;
  const { draft: theirs, mapping } = owner;
  if (isOutdated(draft, owner)) forgetItems(draft, owner);
  const slice = sliceOf(run);
  const indexOf = (id: string): number => theirs.graph.indexOf.get(id) ?? -1;
  const { request, backfill, status, date } = theirs.run;
  const codes =
    backfill && graph.spec.tasks.map(({ id, itemOf }) => backfill.tasks[indexOf(itemOf?.task ?? id)]);
  Object.assign(run, {
    request,
    status,
    date,
    backfill: codes && { ...backfill, tasks: codes.join(''), earlier: [] },
  });

  const rules = judgeOf(theirs);
  for (const [task, { id, itemOf }] of graph.spec.tasks.entries()) {
    if (itemOf) break;
    setPhase(draft, task, standInPhase(rules.seen(indexOf(id))));
  }
  const orders = mapping.orders.filter(({ version }) => version > slice.report.walk);
  for (const [task, itemOf] of itemsIn(draft)) {
    if (!releaseIn(draft, task)) draft.pinned.set(task, releaseIn(theirs, indexOf(itemOf.task)));
    for (const order of orders)
      if (order.task === itemOf.task) obey(draft, task, slice.first + itemOf.at, order);
    const theirPhase = phaseOf(theirs, indexOf(itemOf.task));
    const phase = phaseOf(draft, task);
    // A rule can end a mapped task that was cleared in part, while its other items are still at work.
    if (!isUnfinished(theirPhase) && MEANT_FOR.unfinished(phase)) overrule(draft, task, theirPhase);
    else if (phase !== 'none') draft.changed.push(task);
    else if (theirPhase === 'mapping') setPhase(draft, task, 'pending');
  }
  const outputs = Object.entries(slice.outputs).filter(
    ([task]) => !orders.some((order) => order.task === task),
  );
  run.slice = { ...slice, outputs: Object.fromEntries(outputs) };
  settle(draft);
  return draft;
}

/** While a mapped task waits to begin again, its tries under way go on and no other starts. The next walk opens the rest. */
export function holdBackItems(draft: Draft, { draft: theirs, map }: Owner): void {
  const waiting = (theirs.graph.mapped.get(map) ?? [])
    .filter((task) => ['pending', 'ready'].includes(phaseOf(theirs, task)))
    .map((task) => taskAt(theirs.graph, task).id);
  if (waiting.length === 0) return;
  for (const [task, itemOf] of itemsIn(draft))
    if (waiting.includes(itemOf.task) && ['pending', 'ready', 'checkDue'].includes(phaseOf(draft, task)))
      overrule(draft, task, 'none');
  settle(draft);
}

function forgetItems(draft: Draft, { list: { total, since, sliceSize } }: Owner): void {
  const { run } = draft;
  const first = (readSliceId(run.id)?.index ?? 0) * sliceSize;
  const count = Math.max(Math.min(total - first, sliceSize), 0);
  draft.phases.fill(codeOf('none'));
  draft.active.clear();
  run.choices = {};
  run.releases = run.pins = undefined;
  const { report, generation } = sliceOf(run);
  run.slice = { first, count, since, generation, outputs: {}, report: { ...report, walk: 0 } };
}

/** An item that is to run again stays unasked until its mapped task begins. */
function obey(draft: Draft, task: number, index: number, order: ItemOrder): void {
  const { item = index, only, phase, release } = order;
  if (item !== index || (only && !MEANT_FOR[only](phaseOf(draft, task)))) return;
  if (release) draft.pinned.set(task, release);
  if (isUnfinished(phase)) overrule(draft, task, 'none');
  else overrule(draft, task, phase === 'outOfTime' && !draft.active.has(task) ? 'cancelledByTimeout' : phase);
}
