/**
 * How a DAG and a run reach their deadlines. A record that may be asleep is made due before the
 * write that forgets the cause, so that a lost nudge loses nothing.
 */
import { isOpen } from '../../core/deadlines/armed.ts';
import { hasDeadlines } from '../../core/deadlines/deadline.ts';
import type { Graph } from '../../core/graph.ts';
import { changedBetween } from '../../core/run/letters.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run } from '../../core/run/run.ts';
import type { Engine } from '../engine.ts';
import type { Nudge } from '../nudges.ts';
import { nudge } from '../send-nudge.ts';
import { armedNudge, armedRecords, cursorNudge, cursorRecords } from './deadline-records.ts';

/** Tells the cursor of a spec that it has not seen. */
export async function rouseCursor(engine: Engine, graph: Graph): Promise<void> {
  if (!hasDeadlines(graph)) return;
  const { id } = graph.spec;
  const now = engine.clock.now();
  const seen = engine.schedules ? now : undefined;
  const stored = await cursorRecords.update(
    engine.table,
    id,
    (known) =>
      known?.spec === graph.hash ? undefined : { ...known, spec: graph.hash, since: known?.since ?? seen },
    now,
  );
  if (stored?.due === now) await nudge(engine, cursorNudge(id));
}

/** A missed deadline sleeps while its run is absent or at rest, and only a request ends that. */
export async function rouseDeadlines({ table, clock }: Engine, run: Run, graph: Graph): Promise<void> {
  if (!run.touched || !run.interval || !hasDeadlines(graph)) return;
  await armedRecords.update(table, refOf(run), (one) => (one && isOpen(one) ? one : undefined), clock.now());
}

/** A nudge for a delivery or a setback. Ordinary progress is no news: the forecast has its own timer. */
export function deadlineNews(before: Run, run: Run, graph: Graph): Nudge[] {
  if (!run.interval || !hasDeadlines(graph)) return [];
  const isSetback = (task: number): boolean =>
    ['retrying', 'failed', 'skipped'].includes(stateOf(phaseAt(run, task)));
  const isNews =
    before.touched === true ||
    before.state !== run.state ||
    String(before.delivered) !== String(run.delivered) ||
    changedBetween(before.phases, run.phases).some(isSetback);
  return isNews ? [armedNudge(refOf(run))] : [];
}
