/** A run's side of its items: which slices are open, and how much room each is lent. */
import { backgroundShare } from '../base/background-share.ts';
import { recheckAt, type Timing } from '../base/timing.ts';
import { taskAt } from '../graph/graph.ts';
import { outsideParentsOf } from '../graph/slice-graph.ts';
import { phaseOf, tasksMapping, type Draft } from '../run/draft.ts';
import {
  dropMapping,
  mappingOf,
  roomLentBy,
  setMapping,
  sliceCount,
  sliceRef,
  withNewWalk,
  type Mapping,
  type OpenSlice,
  type SliceReport,
  type Walk,
} from '../run/mapping.ts';
import { codeOf, ENDED_BY_ITEMS, isUnfinished } from '../run/phase.ts';
import { onlyShadowsRun, roomOf, usersOfRoom } from '../run/room.ts';
import type { Run, RunRef } from '../run/run.ts';
import { hasEnded } from '../run/status.ts';
import { judgeOf } from '../run/verdicts.ts';
import { standInPhase } from './follow.ts';

/** A run's record lists its open slices. Further items wait until one of these has ended. */
const OPEN_SLICES = 100;

function isMapping(draft: Draft, map: string): boolean {
  return tasksMapping(draft, map).length > 0;
}

/** Starts a walk again if anything that its slices read from the run has changed. */
export function reviewWalks(draft: Draft): void {
  const { run, version, now } = draft;
  for (const [map, mapping] of Object.entries(run.maps ?? {})) {
    if (!mapping.walk && !isMapping(draft, map)) continue;
    const basis = basisOf(draft, map);
    if (mapping.walk?.basis === basis) continue;
    const { walk } = withNewWalk(mapping, version, now);
    setMapping(run, map, { ...mapping, walk: walk && { ...walk, basis } });
  }
}

/** A task that ends through its items leaves this as it was, as they need not hear of that. */
function basisOf(draft: Draft, map: string): string {
  const { run, graph } = draft;
  const [mapped, outside] = [graph.mapped.get(map) ?? [], outsideParentsOf(graph, map)];
  const rules = judgeOf(draft);
  const own = mapped.map((task) => {
    const phase = phaseOf(draft, task);
    if (phase === 'mapping' || ENDED_BY_ITEMS.includes(phase)) return 'm';
    return String.fromCharCode(codeOf(isUnfinished(phase) ? 'none' : phase));
  });
  const seen = outside.map((task) => String.fromCharCode(codeOf(standInPhase(rules.seen(task)))));
  const codes = [...mapped, ...outside].map((task) => run.backfill?.tasks[task] ?? '');
  const ids = [
    graph.hash.slice(0, 12),
    run.request.id,
    run.backfill?.request.id,
    run.status.state === 'queued',
  ];
  return [...ids, ...[own, seen, codes].map((some) => some.join(''))].join();
}

/** Takes in what some open slices have stored, and closes those that have nothing left to do. */
export function takeReports(draft: Draft, map: string, reports: ReadonlyMap<number, SliceReport>): void {
  const mapping = mappingOf(draft.run, map);
  const walk = mapping?.walk;
  if (!mapping || !walk) return;
  const waiting = new Set(walk.waiting);
  const failing = new Set(mapping.failing);
  const open = walk.open.flatMap((slice) => {
    const found = reports.get(slice.index);
    const report = found?.opened === slice.opened ? found : slice.report;
    if (report?.walk !== walk.version) return { ...slice, report };
    for (const task of report.failing) failing.add(task);
    if (report.isActive) return { ...slice, report };
    for (const task of report.unfinished) waiting.add(task);
    return [];
  });
  setMapping(draft.run, map, {
    ...mapping,
    failing: [...failing],
    walk: { ...walk, open, waiting: [...waiting] },
  });
}

/** The mapped tasks whose every item has ended. */
export function tasksWithItemsEnded(draft: Draft, map: string): number[] {
  const { run, graph } = draft;
  const mapping = mappingOf(run, map);
  const walk = mapping?.walk;
  if (!mapping || !walk || walk.next < sliceCount(mapping)) return [];
  return tasksMapping(draft, map).filter((task) => {
    const { id } = taskAt(graph, task);
    const isDoneIn = ({ report }: OpenSlice): boolean =>
      report?.walk === walk.version && !report.unfinished.includes(id);
    return !walk.waiting.includes(id) && walk.open.every(isDoneIn);
  });
}

/** Lends the room that the run's own tasks have left, opens further slices, and ends the walks that are over. Returns whether a task can end at once. */
export function moveWalks(draft: Draft, timing: Timing): boolean {
  const { run, graph, now } = draft;
  if (!run.maps) return false;
  reviewWalks(draft);
  const rank = (map: string): number =>
    Math.max(...(graph.mapped.get(map) ?? []).map((task) => taskAt(graph, task).priority));
  const maps = Object.entries(run.maps).filter(([, { walk }]) => walk);
  for (const [map, mapping] of maps.sort(([a], [b]) => rank(b) - rank(a))) {
    const { walk } = mapping;
    if (!walk) continue;
    const { open, next } = lend(draft, map, mapping, walk);
    const lookAt = walk.lookAt > now ? walk.lookAt : recheckAt(run.request.at, now, timing);
    const isOver = open.length === 0 && next >= sliceCount(mapping) && !isMapping(draft, map);
    if (!isOver) setMapping(run, map, { ...mapping, walk: { ...walk, open, next, lookAt } });
    else if (graph.mapped.has(map)) setMapping(run, map, { ...mapping, orders: [], walk: undefined });
    else dropMapping(run, map);
  }
  // A teardown waits for the end of each walk in its scope, and a task that has lost its `each` for that of its own.
  const freesTask = (map: string): boolean =>
    !mappingOf(run, map)?.walk &&
    (graph.mapped.get(map)?.some((task) => graph.scopes.teardownsOver.has(task)) ?? true);
  return maps.some(([map]) => tasksWithItemsEnded(draft, map).length > 0 || freesTask(map));
}

export function isLookDue({ maps = {} }: Run, now: number): boolean {
  return Object.values(maps).some(({ walk }) => walk && walk.lookAt <= now);
}

function freeRoom(draft: Draft, map: string, mapping: Mapping): number {
  const { run, graph } = draft;
  const { maxActiveTasks, maps } = graph.spec;
  if (run.status.state === 'queued' || !isMapping(draft, map)) return 0;
  const lent = Object.values(run.maps ?? {}).reduce((sum, one) => sum + roomLentBy(one), 0);
  const used = usersOfRoom(draft).length;
  const own = (maps?.[map]?.maxActiveItems ?? Infinity) - roomLentBy(mapping);
  if (!onlyShadowsRun(draft, map)) return Math.min(own, roomOf(draft) - used);
  return Math.min(
    own,
    (hasEnded(run.status) ? maxActiveTasks : backgroundShare(maxActiveTasks)) - used - lent,
  );
}

/** Earlier slices are served first, so items begin in the order of their list. */
function lend(draft: Draft, map: string, mapping: Mapping, walk: Walk): Pick<Walk, 'open' | 'next'> {
  let free = Math.max(freeRoom(draft, map, mapping), 0);
  const lendUpTo = (wanted: number): number => {
    const some = Math.min(Math.max(wanted, 0), free);
    free -= some;
    return some;
  };
  const open = walk.open.map((slice) => {
    const { report, lent } = slice;
    return report ? { ...slice, lent: lent + lendUpTo(report.wants - (lent - report.lent)) } : slice;
  });
  const isRunning = isMapping(draft, map);
  // A backlog that more room would not clear waits for a pool, and so would that of a further slice.
  const mayGoOn = open.every(
    ({ report, lent }) =>
      report?.walk === walk.version &&
      (!report.hasBacklog || (report.wants > 0 && lent - report.lent >= report.wants)),
  );
  let { next } = walk;
  for (; next < sliceCount(mapping); next++) {
    if (open.some(({ index }) => index === next)) continue;
    if (open.length >= OPEN_SLICES || (isRunning && (!mayGoOn || free === 0))) break;
    open.push({ index: next, opened: draft.version, lent: lendUpTo(mapping.list?.sliceSize ?? 0) });
  }
  return { open: open.sort((a, b) => a.index - b.index), next };
}

/** The open slices that have something new to read in the run. After a `look`, that is all that have yet to confirm it. */
export function slicesToNudge(before: Run, after: Run, look: boolean): RunRef[] {
  return Object.entries(after.maps ?? {}).flatMap(([map, mapping]) => {
    const { walk } = mapping;
    const earlier = mappingOf(before, map)?.walk;
    const isBehind = ({ index, lent, opened, report }: OpenSlice): boolean => {
      if (report?.walk === walk?.version && report?.lent === lent) return false;
      const was = earlier?.open.find((one) => one.index === index);
      return look || earlier?.version !== walk?.version || was?.lent !== lent || was.opened !== opened;
    };
    return (walk?.open ?? []).filter(isBehind).map(({ index }) => sliceRef(after, mapping, index));
  });
}
