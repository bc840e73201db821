import type { Payload } from '../../core/base/payload.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import type { AwaitedDag } from '../../core/graph/spec.ts';
import { refOf, type ActiveTask, type Run, type RunRef } from '../../core/run/run.ts';
import { localTime } from '../../core/time/zone.ts';
import { wakeTime } from '../../core/waits/awaited.ts';
import type { Reader } from '../context/engine.ts';
import { signalRecords } from '../records/signals.ts';
import { awaitedRuns, describeAwaited, nameOfAwaited } from './awaited-runs.ts';
import { lookAtTrigger } from './look-at-trigger.ts';
import { lookupOf, type Lookup } from './lookup.ts';
import { refsToWatch } from './replacers.ts';
import { sourceOfWait } from './sources.ts';

/** With more runs than this, a wait's output leaves the successes out, and so stays within the limit on outputs. */
const RUNS_LISTED = 10_000;

/** A wait is over, or else it goes on for a reason: until a time, or until one of its blockers moves. */
export type WaitStatus =
  | { over: true; output?: Payload; failure?: string }
  | { over: false; reason: string; until?: number; blockers?: RunRef[] };

/** It only reads, so the scheduler and `why` see the same. */
export async function lookAtWait(
  reader: Reader,
  run: Run,
  graph: Graph,
  activeTask: ActiveTask,
): Promise<WaitStatus> {
  const { task, since = 0 } = activeTask;
  const { awaits, triggers } = taskAt(graph, task);
  if (triggers) return lookAtTrigger(reader, run, graph, activeTask, triggers);
  if (!awaits) return { over: true };
  if ('dag' in awaits) return lookAtDag(lookupOf(reader), run, graph, awaits);
  if ('signal' in awaits) {
    const sent = (await signalRecords.read(reader.table, { ...refOf(run), name: awaits.signal }))?.value;
    if (sent && (sent.turn ?? 0) >= (run.asked.signalsFrom?.[task] ?? 0))
      return { over: true, output: sent.payload };
    const old = sent ? ' One was sent before the wait was cleared, and no longer counts.' : '';
    return { over: false, reason: `It waits for the signal "${awaits.signal}".${old}` };
  }
  const until = wakeTime(awaits, run, graph, since);
  if (until <= reader.clock.now()) return { over: true };
  return { over: false, until, reason: `It waits until ${localTime(graph.spec.timezone, until)}.` };
}

async function lookAtDag(lookup: Lookup, run: Run, graph: Graph, awaited: AwaitedDag): Promise<WaitStatus> {
  const { dag, task } = awaited;
  const source = await sourceOfWait(lookup, awaited);
  if (!source) {
    const lack = (await lookup.dag(dag)) ? 'has no schedule' : 'is not deployed';
    return { over: false, reason: `It waits for ${nameOfAwaited(dag, task)}, but that DAG ${lack}.` };
  }
  const all: { run?: string; date?: string; state?: string }[] = [];
  for await (const one of awaitedRuns(lookup, run, graph, source)) {
    if (one.short !== undefined) {
      const blockers = refsToWatch({ dag, run: one.target.run }, one.replacedBy);
      return { over: false, blockers, reason: describeAwaited(source, one) };
    }
    all.push({ run: one.run?.id, date: one.run?.date, state: one.state });
  }
  const listed =
    all.length > RUNS_LISTED ? all.filter(({ state }) => state !== 'success').slice(-RUNS_LISTED) : all;
  return { over: true, output: { json: JSON.stringify(listed.reverse()) } };
}
