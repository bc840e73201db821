/** Picks the tasks that fit under `maxActiveTasks` ("have room"), and dispatches them. `pools/admission.ts` asks the pools. */
import { backgroundShare } from '../base/background-share.ts';
import { itemAt } from '../base/item-at.ts';
import type { Timing } from '../base/timing.ts';
import { indexNamed, isProduction, taskAt } from '../graph/graph.ts';
import { traitsOf } from '../graph/spec.ts';
import { newDispatch } from '../task/dispatch.ts';
import { overrule, phaseOf, tasksIn, tasksMapping, type Draft } from './draft.ts';
import { mappingOf, roomLentBy, type OpenSlice } from './mapping.ts';
import { codeOf, holdsRoom, phasesWithRoom, type Phase } from './phase.ts';
import { settle } from './settle.ts';
import { hasEnded } from './status.ts';
import { holdInScope } from './teardown.ts';
import { noteBegun } from './versions.ts';

const CANDIDATE: readonly Phase[] = ['ready', 'checkDue'];

/** How many tries a run may have out itself, beside those of its items. Items that are shadows take no room from it. */
export function roomOf(draft: Draft): number {
  const { graph, run } = draft;
  if (run.slice) return run.slice.report.lent - run.slice.report.returned;
  const lent = Object.entries(run.maps ?? {}).map(([map, mapping]) =>
    onlyShadowsRun(draft, map) ? 0 : roomLentBy(mapping),
  );
  return lent.reduce((left, some) => left - some, graph.spec.maxActiveTasks);
}

/** In a group that has production tasks too, each open slice must have confirmed that none of their tries is left. */
export function onlyShadowsRun(draft: Draft, map: string): boolean {
  const areShadows = (tasks: readonly number[]): boolean =>
    tasks.length > 0 && tasks.every((task) => !isProduction(draft.graph, task));
  if (!areShadows(tasksMapping(draft, map))) return false;
  const walk = mappingOf(draft.run, map)?.walk;
  const hasLetGo = ({ report }: OpenSlice): boolean =>
    !report || (report.walk === walk?.version && !report.hasProduction);
  return areShadows(draft.graph.mapped.get(map) ?? []) || (walk?.open.every(hasLetGo) ?? true);
}

/** The tasks that take up room. A try that is being stopped keeps its own until it has let go. */
export function usersOfRoom(draft: Draft): number[] {
  return [...tasksWithRoom(draft), ...draft.run.revocations.map(({ task }) => task)];
}

/** The tasks that could go out if there were room: production before shadows, and then by priority. */
export function* candidatesOf(draft: Draft, heldBack: ReadonlySet<number>): Generator<number> {
  if (draft.run.status.state === 'queued') return;
  const stopping = tasksBeingStopped(draft);
  for (const task of inOrder(draft)) {
    if (holdInScope(draft, task) !== undefined) continue;
    if (!stopping.has(task) && (!heldBack.has(task) || phaseOf(draft, task) === 'checkDue')) yield task;
  }
}

/** The tasks that an earlier try still holds. For one that has lost its `each`, those are its items. */
export function tasksBeingStopped({ run, graph }: Draft): Set<number> {
  const unmapped = Object.keys(run.maps ?? {}).filter((map) => !graph.mapped.has(map));
  return new Set([
    ...run.revocations.map(({ task }) => task),
    ...unmapped.flatMap((map) => indexNamed(graph, map) ?? []),
  ]);
}

function isCandidate(draft: Draft, task: number): boolean {
  return CANDIDATE.includes(phaseOf(draft, task));
}

/** Whether any candidate needs none of these pools. Thousands that do are passed over as a group. */
export function anyCandidateBeside(draft: Draft, pools: ReadonlySet<string>): boolean {
  const { graph } = draft;
  return graph.poolGroups.some(
    (group) =>
      !Object.keys(taskAt(graph, itemAt(group, 0)).pools ?? {}).some((name) => pools.has(name)) &&
      group.some((task) => isCandidate(draft, task)),
  );
}

/** A further check goes after a first call, so that many sensors cannot crowd out the tasks. */
function* inOrder(draft: Draft): Generator<number> {
  const { ranks } = draft.graph;
  const wanted = CANDIDATE.filter((phase) => draft.phases.includes(codeOf(phase)));
  for (const rank of wanted.length > 0 ? ranks : []) {
    for (const phase of wanted) {
      if (ranks.length === 1) yield* tasksIn(draft, phase);
      else
        for (let at = 0; (at = nextIn(rank, at, draft.phases, codeOf(phase))) < rank.length; at++)
          yield itemAt(rank, at);
    }
  }
}

function nextIn(rank: readonly number[], from: number, phases: Buffer, code: number): number {
  let at = from;
  while (at < rank.length && phases[rank[at] ?? 0] !== code) at++;
  return at;
}

function tasksWithRoom(draft: Draft): number[] {
  return phasesWithRoom.flatMap((phase) => [...tasksIn(draft, phase)]);
}

/** The production tasks that could begin but for room or a pool. No shadow may take or keep their room. */
export function readyProduction(draft: Draft, heldBack: ReadonlySet<number>): Set<number> {
  const { graph, run } = draft;
  if (graph.shadows.length === 0 || run.status.state === 'queued') return new Set();
  const needsRoom = (task: number): boolean =>
    isProduction(graph, task) && traitsOf(taskAt(graph, task)).runsCode && !heldBack.has(task);
  return new Set([...tasksIn(draft, 'ready')].filter(needsRoom));
}

/** Stops as many shadows as production needs room, the latest first. They begin again later, and spend no retry. */
export function makeRoom(draft: Draft, production: ReadonlySet<number>): void {
  if (production.size === 0) return;
  const active = tasksWithRoom(draft);
  const lacking = production.size + active.length - roomOf(draft);
  const fenceOf = (task: number): number => draft.active.get(task)?.fence ?? 0;
  const shadows = lacking > 0 ? active.filter((task) => taskAt(draft.graph, task).shadow) : [];
  if (shadows.length === 0) return;
  shadows.sort((a, b) => fenceOf(b) - fenceOf(a));
  for (const task of shadows.slice(0, lacking)) overrule(draft, task, 'pending');
  // A parent may have been cleared while they ran.
  settle(draft);
}

/** The first candidates that fit under `maxActiveTasks`. A wait needs no room. */
export function withRoom(
  draft: Draft,
  candidates: Iterable<number>,
  production: ReadonlySet<number>,
): number[] {
  const { graph, run } = draft;
  const maxActiveTasks = roomOf(draft);
  const active = usersOfRoom(draft);
  let room = maxActiveTasks - active.length;
  let shadowRoom = Math.min(
    (hasEnded(run.status) || run.slice ? maxActiveTasks : backgroundShare(maxActiveTasks)) -
      active.filter((task) => graph.spec.tasks[task]?.shadow).length,
    room - production.size,
  );

  const hasWaits = graph.waits.some((task) => isCandidate(draft, task));
  const chosen: number[] = [];
  for (const task of candidates) {
    if (room <= 0 && !hasWaits) break;
    const spec = taskAt(graph, task);
    if (traitsOf(spec).runsCode) {
      if (room <= 0 || (spec.shadow && shadowRoom-- <= 0)) continue;
      room--;
    }
    chosen.push(task);
  }
  return chosen;
}

/** Returns the tasks to send to the work queue. A wait is not among them: the scheduler watches it. */
export function dispatch(draft: Draft, tasks: readonly number[], timing: Timing): number[] {
  const { graph, now, version: fence } = draft;
  return tasks.filter((task) => {
    const spec = taskAt(graph, task);
    const before = draft.active.get(task);
    if (!before?.continues) noteBegun(draft, task);
    if (!traitsOf(spec).runsCode) {
      draft.phases[task] = codeOf('watching');
      draft.active.set(task, { task, fence, at: now, since: now });
      return false;
    }
    const share = spec.pools && (holdsRoom(phaseOf(draft, task)) ? before?.share : fence);
    draft.phases[task] = codeOf('dispatched');
    draft.active.set(task, {
      task,
      ...before,
      ...newDispatch(fence, now, timing),
      share,
      drawsUnits: undefined,
      drawsAgain: undefined,
    });
    return true;
  });
}
