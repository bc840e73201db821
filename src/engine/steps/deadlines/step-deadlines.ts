import { itemAt } from '../../../core/base/item-at.ts';
import { recheckAt } from '../../../core/base/timing.ts';
import { standingCodes, hasOpenDeadline, type Armed } from '../../../core/deadlines/armed.ts';
import { withRun } from '../../../core/deadlines/durations.ts';
import { reviewDeadlines } from '../../../core/deadlines/review.ts';
import { deadlinesOf, fillRemediation } from '../../../core/graph/deadline.ts';
import { taskAt, type Graph } from '../../../core/graph/graph.ts';
import { closeDraft } from '../../../core/run/draft.ts';
import { isIdle, type Run, type RunRef } from '../../../core/run/run.ts';
import { hasEnded } from '../../../core/run/status.ts';
import { intervalName } from '../../../core/time/names.ts';
import { dateOf } from '../../../core/time/timeline.ts';
import type { Engine } from '../../context/engine.ts';
import { takeStep, type Decision } from '../../context/step.ts';
import { write } from '../../context/write.ts';
import { consolePath, raiseEvent } from '../../effects/raise-event.ts';
import { readDeadlineStatus } from '../../reads/deadline-status.ts';
import { durationsFor } from '../../reads/expect-finish.ts';
import { readDag } from '../../reads/known-dag.ts';
import { intervalView } from '../../reads/labels.ts';
import { readDraft } from '../../reads/read-draft.ts';
import { armedRecords, durationRecords } from '../../records/deadlines.ts';
import { runRecords } from '../../records/runs.ts';
import { loadGraph } from '../../records/specs.ts';
import { readTasks } from '../../records/tasks.ts';
import { wordReport } from './word-report.ts';

/** Looks at one interval's deadlines, stores what it will report, and only then reports it. */
export async function stepDeadlines(engine: Engine, ref: RunRef): Promise<void> {
  if (!engine.schedules) return;
  await takeStep(engine, armedRecords, ref, {
    decide: ({ value, due }) => (due === undefined ? undefined : decide(engine, ref, value)),
    deliver: (armed) => raiseDeadlineEvents(engine, ref, armed),
  });
}

async function decide(engine: Engine, ref: RunRef, before: Armed): Promise<Decision<Armed>> {
  const now = engine.clock.now();
  const dag = await readDag(engine, ref.dag);
  // A result counts from when its task recorded it, whether or not the run has taken it in.
  const draft = await readDraft(engine, await runRecords.read(engine.table, ref), {});
  const seen = await readDeadlineStatus(engine, dag, before, draft && closeDraft(draft), now);
  const { armed, run, graph, begun } = seen;
  const { standings, reports, due } = reviewDeadlines(seen.facts, armed.interval.end, now);
  const outbox = await Promise.all(reports.map((report) => wordReport(engine, seen, report)));

  const measures = begun && hasEnded(run.status) && !armed.measured;
  if (measures) await measure(engine, run, graph);
  const ownMiss = outbox.find(
    ({ type, deadline }) => type === 'deadline.missed' && deadlinesOf(graph)[deadline]?.task === undefined,
  );
  const value: Armed = {
    ...armed,
    codes: standingCodes(standings),
    blamed: ownMiss?.task ?? armed.blamed,
    outbox: outbox.length > 0 ? outbox : undefined,
    measured: measures || armed.measured,
  };
  const expectsNews = !isIdle(run) && (hasOpenDeadline(value) || !value.measured);
  const next = Math.min(due, expectsNews ? recheckAt(armed.interval.end, now, engine.timing) : Infinity);
  return { value, due: next === Infinity ? undefined : next };
}

/** Reads a run's tasks once, as it ends, so that no forecast has to read history. */
async function measure(engine: Engine, run: Run, graph: Graph): Promise<void> {
  const records = await readTasks(engine.table, run, graph.spec.tasks);
  await write(engine, durationRecords, run.dag, async (stored) => ({
    value: withRun(await durationsFor(engine, graph, stored?.value), run, graph, records),
  }));
}

async function raiseDeadlineEvents(engine: Engine, { dag, run }: RunRef, armed: Armed): Promise<void> {
  const graph = await loadGraph(engine.blobs, armed.spec);
  const date = dateOf(armed.interval, graph.spec.datedBy);
  for (const { deadline, ...event } of armed.outbox ?? []) {
    const { task, remediation } = itemAt(deadlinesOf(graph), deadline);
    const owner = task === undefined ? undefined : taskAt(graph, task);
    const occurrence = {
      ...event,
      dag,
      run,
      runName: intervalName(armed.interval, graph.spec.datedBy),
      key: owner ? 'task' : 'dag',
      origin: 'schedule' as const,
      interval: intervalView(armed.interval),
      remediation: remediation && fillRemediation(remediation, { date, dag, run, task: event.task ?? '' }),
      graph,
      page: consolePath(dag, run, event.task),
    };
    await raiseEvent(engine, occurrence, { task: owner?.on, dag: graph.spec.on, quiet: owner?.shadow });
  }
}
