/** What a slice tells its run after a step. */
import { isSameJson } from '../base/json.ts';
import { firstItemsOf } from '../graph/slice-graph.ts';
import type { Draft } from '../run/draft.ts';
import type { OpenSlice, SliceReport } from '../run/mapping.ts';
import { isSpoilt, isUnfinished, phaseOfCode, type Phase } from '../run/phase.ts';
import { roomOf, usersOfRoom } from '../run/room.ts';
import { sliceOf } from './follow.ts';

/** Room goes back an eighth at a time, as each return costs a step of the run. */
const RETURNED_AT_ONCE = 1 / 8;

/** Takes up the room that the run has lent. A slice that is not open has none. */
export function takeRoom({ run }: Draft, open: OpenSlice | undefined): void {
  const slice = sliceOf(run);
  const { report } = slice;
  const counters = open
    ? { opened: open.opened, lent: open.lent, returned: report.opened === open.opened ? report.returned : 0 }
    : { returned: report.lent };
  run.slice = { ...slice, report: { ...report, ...counters } };
}

/** Gives back the room that the slice does not need, and notes how its items stand. */
export function noteReport(draft: Draft, walk: number): void {
  const { run } = draft;
  const slice = sliceOf(run);
  const [unfinished, failing] = [new Set<string>(), new Set<string>()];
  let [backlog, isActive] = [0, run.revocations.length > 0];
  for (const { task, phase, count } of countPhases(draft)) {
    if (phase === 'ready' || phase === 'checkDue') backlog += count;
    if (isUnfinished(phase) && phase !== 'pending') isActive = true;
    if (isUnfinished(phase) || phase === 'none') unfinished.add(task);
    else if (isSpoilt(phase)) failing.add(task);
  }
  const { shadows, spec } = draft.graph;
  const [room, users] = [roomOf(draft), usersOfRoom(draft)];
  // With no room at all it could not stand in a pool's line.
  const needed = users.length + (run.inLineFor ? 1 : 0);
  const spare = Math.max(room - needed, 0);
  const report: SliceReport = {
    ...slice.report,
    walk,
    returned: slice.report.returned + (spare >= room * RETURNED_AT_ONCE ? spare : 0),
    wants: run.inLineFor ? 0 : backlog,
    hasBacklog: backlog > 0,
    isActive,
    hasProduction: (shadows.length > 0 && users.some((task) => !spec.tasks[task]?.shadow)) || undefined,
    unfinished: [...unfinished],
    failing: [...failing],
  };
  const outputs = Object.entries(slice.outputs).filter(([task]) => !unfinished.has(task));
  run.slice = { ...slice, outputs: Object.fromEntries(outputs), report };
}

/** How many of each mapped task's items are in each phase. Every step asks this, so it goes by codes. */
function* countPhases({
  graph,
  run,
  phases,
}: Draft): Generator<{ task: string; phase: Phase; count: number }> {
  const firsts = firstItemsOf(graph);
  const items = sliceOf(run).count;
  for (const [task, first] of firsts) {
    const counts = new Map<number | undefined, number>();
    for (let at = 0; at < items; at++) {
      const code = phases[first + at * firsts.size];
      counts.set(code, (counts.get(code) ?? 0) + 1);
    }
    for (const [code, count] of counts) yield { task, phase: phaseOfCode(code), count };
  }
}

/** Whether the run would decide otherwise, if it read the report. A backlog that only shrinks is no news. */
export function isNews(report: SliceReport, known: SliceReport | undefined): boolean {
  const gist = (one: SliceReport): unknown => ({ ...one, wants: one.wants > 0 });
  return !known || !isSameJson(gist(report), gist(known));
}
