import { arm, isOpen } from '../../core/deadlines/armed.ts';
import { type DeadlineCursor, unarmedIntervals } from '../../core/deadlines/cursor.ts';
import { hasDeadlines } from '../../core/deadlines/deadline.ts';
import type { Graph } from '../../core/graph.ts';
import { dateOf, type Interval, keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import { findDag, type KnownDag } from '../known-dag.ts';
import { encode } from '../records/format.ts';
import { nextVersion } from '../records/store.ts';
import { nudge, wakeAt } from '../send-nudge.ts';
import { armedNudge, armedRecords, cursorNudge, cursorRecords } from './deadline-records.ts';

/** After a long outage the rest follow under a new nudge, so that a step stays short. */
const ARMED_AT_ONCE = 100;

/** Arms the deadlines of each interval that has ended, and only then moves the cursor past it. */
export async function stepCursor(engine: Engine, id: string): Promise<void> {
  const { table } = engine;
  while (engine.schedules) {
    const stored = await cursorRecords.read(table, id);
    const dag = await findDag(engine, id);
    if (!stored || !dag) return;
    const { value, due } = hasDeadlines(dag.graph)
      ? await armEnded(engine, dag, stored.value)
      : { value: { spec: dag.graph.hash }, due: undefined };
    if (due === stored.due && encode(value) === encode(stored.value)) return;
    if (await cursorRecords.write(table, id, { value, version: nextVersion(stored), due }))
      return wakeAt(engine, cursorNudge(id), due);
  }
}

async function armEnded(
  engine: Engine,
  { state, graph }: KnownDag,
  before: DeadlineCursor,
): Promise<{ value: DeadlineCursor; due: number | undefined }> {
  const now = engine.clock.now();
  const since = before.since ?? now;
  const isAbsent = state.absent !== undefined;
  const value = { ...before, spec: graph.hash, since, retired: isAbsent ? before.retired : undefined };
  let count = 0;
  for (const interval of unarmedIntervals(state, graph, since, value.through)) {
    if (interval.end > now || count++ === ARMED_AT_ONCE) return { value, due: interval.end };
    const armed = !value.retired && (await armInterval(engine, graph, interval, since));
    if (armed && isAbsent && interval.end > (state.absentSince ?? -Infinity)) value.retired = true;
    value.through = interval.end;
  }
  return { value, due: undefined };
}

/** Whether the interval has a deadline to watch. */
async function armInterval(
  engine: Engine,
  graph: Graph,
  interval: Interval,
  since: number,
): Promise<boolean> {
  const { id: dag, skipDates, datedBy } = graph.spec;
  const armed = arm(graph, interval, since);
  if (!isOpen(armed) || skipDates.includes(dateOf(interval, datedBy))) return false;
  const ref = { dag, run: keyAt(interval.start) };
  await armedRecords.update(engine.table, ref, (known) => (known ? undefined : armed), engine.clock.now());
  await nudge(engine, armedNudge(ref));
  return true;
}
