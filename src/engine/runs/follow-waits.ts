/** What a run waits for outside itself: its `d.wait` and `d.trigger` tasks, its reads, and the past. It subscribes to whatever is in the way. */
import { recheckAt } from '../../core/base/timing.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { awaitedDagOf } from '../../core/graph/spec.ts';
import type { Held } from '../../core/run/advance.ts';
import { closeDraft, phaseOf, type Draft } from '../../core/run/draft.ts';
import type { PastBlocker } from '../../core/run/past.ts';
import { anyIn } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run, type RunRef } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task/task-record.ts';
import type { Engine } from '../context/engine.ts';
import { lookAndSubscribe, type Blockers } from '../effects/subscribe.ts';
import { lookAtReads } from '../reads/look-at-reads.ts';
import { lookAtWait, type WaitStatus } from '../reads/look-at-wait.ts';
import { lookupOf } from '../reads/lookup.ts';
import { readPast } from '../reads/read-past.ts';
import { refsToWatch } from '../reads/replacers.ts';
import type { Subscription } from '../records/subscriptions.ts';
import { runNudge } from '../store/nudges.ts';
import { followTrigger } from './follow-trigger.ts';
import { recordEnd } from './record-end.ts';

/**
 * The scheduler is a wait's runner: it records one that is over as a try, and adds that to `records`.
 * Resolves to the others that it looked at, each with the time of its next look.
 */
export async function followWaits(
  engine: Engine,
  run: Run,
  graph: Graph,
  news: { all: boolean; tasks: readonly string[] },
  records: Map<string, TaskRecord>,
): Promise<Map<number, number>> {
  const watched = new Map<number, number>();
  const now = engine.clock.now();
  for (const wait of anyIn(run.phases, ['watching']) ? run.active : []) {
    const { id, triggers } = taskAt(graph, wait.task);
    if (phaseAt(run, wait.task) !== 'watching' || !(news.all || wait.at <= now || news.tasks.includes(id)))
      continue;
    const subscription = {
      nudge: runNudge(refOf(run), [id]),
      task: awaitedDagOf(taskAt(graph, wait.task))?.task,
    };
    const status = await lookAndSubscribe(
      engine,
      (): Promise<WaitStatus> =>
        triggers ? followTrigger(engine, run, graph, wait, triggers) : lookAtWait(engine, run, graph, wait),
      (seen) => (seen.over ? [] : (seen.blockers ?? []).map((ref) => [ref, subscription])),
    );
    if (status.over)
      records.set(
        id,
        await recordEnd(
          engine,
          run,
          id,
          wait,
          status.failure === undefined ? { kind: 'succeeded' } : { kind: 'failed', reason: status.failure },
          status.output,
        ),
      );
    else watched.set(wait.task, status.until ?? recheckAt(wait.since ?? now, now, engine.timing));
  }
  return watched;
}

/** Resolves to the ready tasks that `dependsOnPast` or a read holds back. */
export async function followInputs(engine: Engine, draft: Draft): Promise<Held> {
  const { run, graph } = draft;
  const held = new Map<number, 'earlier' | 'other'>();
  if (run.status.state === 'queued') return held;
  if (graph.dependOnPast.length > 0)
    for (const task of await followPast(engine, draft)) held.set(task, 'earlier');
  const readers = graph.readers.filter((task) => phaseOf(draft, task) === 'ready' && !held.has(task));
  if (readers.length === 0) return held;
  const nudge = runNudge({ dag: run.dag, run: run.id });
  const unmet = await lookAndSubscribe(
    engine,
    () => lookAtReads(lookupOf(engine), closeDraft(draft), graph, readers),
    (seen) =>
      [...new Set(seen.values())].flatMap(({ blockers, task }) =>
        blockers.map((ref): [RunRef, Subscription] => [ref, { nudge, task }]),
      ),
  );
  for (const [task, { offset = 0 }] of unmet) held.set(task, offset < 0 ? 'earlier' : 'other');
  return held;
}

async function followPast(engine: Engine, draft: Draft): Promise<Set<number>> {
  const { run, graph } = draft;
  function* blockersOf(held: Map<number, PastBlocker>): Blockers {
    for (const [task, { id, passed, replacedBy }] of held) {
      const subscription = { nudge: runNudge({ dag: run.dag, run: run.id }), task: taskAt(graph, task).id };
      for (const skipped of passed) yield [{ dag: run.dag, run: skipped }, subscription];
      for (const ref of refsToWatch({ dag: run.dag, run: id }, replacedBy)) yield [ref, subscription];
    }
  }
  const held = await lookAndSubscribe(
    engine,
    () => readPast(engine, run, graph, (task) => phaseOf(draft, task)),
    blockersOf,
  );
  return new Set(held.keys());
}
