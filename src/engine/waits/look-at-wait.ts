import { awaitedIntervals, shortfall, wakeTime } from '../../core/awaited.ts';
import { type Graph, taskAt } from '../../core/graph.ts';
import type { Payload } from '../../core/payload.ts';
import { mayHaveExpired } from '../../core/retention.ts';
import { type Flight, refOf, type Run, type RunRef } from '../../core/run/run.ts';
import { describeInterval } from '../../core/time/select-intervals.ts';
import { dateOf, keyAt } from '../../core/time/timeline.ts';
import { localTime } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import { findDag } from '../known-dag.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { signalRecords } from './signals.ts';

const READ_AT_ONCE = 100;

/** A wait is over, or else it goes on for a reason: until a time, or for a blocker. */
export type WaitStatus =
  { over: true; output?: Payload } | { over: false; reason: string; until?: number; blocker?: RunRef };

/** It only reads, so the scheduler and `why` see the same. */
export async function lookAtWait(
  engine: Engine,
  run: Run,
  graph: Graph,
  { task, since = 0 }: Flight,
): Promise<WaitStatus> {
  const { awaits } = taskAt(graph, task);
  if (!awaits) return { over: true };
  if ('dag' in awaits) return lookAtDag(engine, run, awaits);
  if ('signal' in awaits) {
    const sent = await signalRecords.read(engine.table, { ...refOf(run), name: awaits.signal });
    return sent
      ? { over: true, output: sent.value.payload }
      : { over: false, reason: `It waits for the signal "${awaits.signal}".` };
  }
  const until = wakeTime(awaits, run, graph, since);
  if (until <= engine.clock.now()) return { over: true };
  return { over: false, until, reason: `It waits until ${localTime(graph.spec.timezone, until)}.` };
}

async function lookAtDag(
  engine: Engine,
  run: Run,
  { dag, task }: { dag: string; task?: string },
): Promise<WaitStatus> {
  const what = task === undefined ? dag : `${task} in ${dag}`;
  const other = await findDag(engine, dag);
  if (!other?.state.timeline.length) {
    return {
      over: false,
      reason: `It waits for ${what}, but that DAG ${other ? 'has no schedule' : 'is not deployed'}.`,
    };
  }
  const intervals = awaitedIntervals(run, other.state.timeline);
  // The latest is the likeliest to block, and watching it first saves a wake-up for each of the others.
  for (let end = intervals.length; end > 0; end -= READ_AT_ONCE) {
    const some = intervals.slice(Math.max(end - READ_AT_ONCE, 0), end).reverse();
    const runs = await runRecords.readMany(
      engine.table,
      some.map(({ start }) => ({ dag, run: keyAt(start) })),
    );
    for (const [at, interval] of some.entries()) {
      const theirs = runs[at]?.value;
      const short = theirs
        ? shortfall(theirs, await loadGraph(engine.blobs, theirs.spec), task)
        : mayHaveExpired(other.state, interval)
          ? 'has no run, or one that has expired. Mark or backfill it there'
          : 'has no run';
      if (short === undefined) continue;
      const which = describeInterval(interval, dateOf(interval, other.graph.spec.datedBy));
      return {
        over: false,
        blocker: { dag, run: keyAt(interval.start) },
        reason: `It waits for ${what}, which for ${which} ${short}.`,
      };
    }
  }
  return { over: true };
}
