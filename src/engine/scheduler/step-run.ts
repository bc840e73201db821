import { type Graph, taskAt } from '../../core/graph.ts';
import { advance, timeLimit } from '../../core/run/advance.ts';
import { heldByPast } from '../../core/run/past.ts';
import { hasEnded, phaseAt, type Run, type RunRef } from '../../core/run/run.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import type { Nudge } from '../nudges.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { nextVersion, steadyDue } from '../records/store.ts';
import { joinLine } from '../records/waiters.ts';
import { nudge, wakeAt } from '../send-nudge.ts';
import { dispatchesOf, taskWorkload } from '../task-workload.ts';
import { workloadMessage } from '../workloads.ts';
import { inspectTasks } from './inspect-tasks.ts';
import { readPast } from './read-past.ts';

/** Reads a run and its news, decides, writes the run once, and only then acts on what it wrote. */
export async function stepRun(
  engine: Engine,
  ref: RunRef,
  news: Pick<Nudge, 'tasks' | 'resend'>,
): Promise<Run | undefined> {
  const { table, clock, timing } = engine;
  for (;;) {
    const stored = await runRecords.read(table, ref);
    if (!stored) return undefined;
    const before = stored.value;
    const graph = await loadGraph(engine.blobs, before.spec);
    const now = clock.now();
    const resend = news.resend ?? false;
    // A result that is already recorded must not be overtaken by the run's timeout.
    const looks = inFlight(before, graph, resend || timeLimit(before, graph) <= now ? Infinity : now);
    const records = await inspectTasks(engine, before, graph, looks.concat(news.tasks ?? []));
    const held = heldByPast(before, graph, await readPast(engine, before, graph));

    const version = nextVersion(stored);
    const step = advance(before, graph, { now, version, timing, records, heldByPast: held, resend });
    const { run } = step;
    const due = steadyDue(stored, step.due, now);
    const changed = step.send.length > 0 || due !== stored.due || differs(before, run);
    if (changed && !(await runRecords.write(table, ref, { value: run, version, due }))) continue;

    const dispatches = dispatchesOf(run, graph, step.send);
    if (dispatches.length > 0)
      await engine.work.send(dispatches.map((work) => workloadMessage(taskWorkload, work)));
    if (run.state === 'queued') await joinLine(table, run);
    await nudge(engine, ...neighbours(before, run, graph));
    if (due !== stored.due) await wakeAt(engine, ref, due);
    return run;
  }
}

/** The ids of the dispatched tasks that are to be looked into by a time. */
export function inFlight(run: Run, graph: Graph, by: number): string[] {
  return run.flights
    .filter(({ task, at }) => at <= by && phaseAt(run, task) === 'dispatched')
    .map(({ task }) => taskAt(graph, task).id);
}

function differs(before: Run, after: Run): boolean {
  return before.phases !== after.phases || summary(before) !== summary(after);
}

function summary({ state, stalled, touched, revocations, flights }: Run): string {
  return JSON.stringify([state, stalled, touched, revocations, flights]);
}

/** Who else may be able to move: the DAG, which grants places, and the next run, which may wait on this one. */
function neighbours(before: Run, run: Run, graph: Graph): Nudge[] {
  const { dag } = run;
  const nudges: Nudge[] = [];
  const justEnded = hasEnded(run) && (before.touched === true || !hasEnded(before));
  if (justEnded || run.state === 'queued' || (run.stalled && !before.stalled)) nudges.push({ dag });
  const pastMoved = graph.dependOnPast.some((task) => before.phases[task] !== run.phases[task]);
  // The next run may have a newer graph, in which other tasks depend on the past.
  // A skipped date passes the news on.
  if (run.interval && (pastMoved || justEnded || before.touched || run.state === 'skipped'))
    nudges.push({ dag, run: keyAt(run.interval.end) });
  return nudges;
}
