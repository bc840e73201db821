import { type Armed, isOpen, lettersOf } from '../../core/deadlines/armed.ts';
import { deadlinesOf, fillIn } from '../../core/deadlines/deadline.ts';
import { review } from '../../core/deadlines/review.ts';
import { taskAt } from '../../core/graph.ts';
import { itemAt } from '../../core/item-at.ts';
import { recheckAt } from '../../core/run/advance.ts';
import { closeDraft } from '../../core/run/draft.ts';
import { hasEnded, isAtRest, type RunRef } from '../../core/run/run.ts';
import { dateOf } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import { pageOfRun, raise } from '../events/raise.ts';
import { readDag } from '../known-dag.ts';
import { intervalView } from '../queries/run-view.ts';
import { encode } from '../records/format.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { nextVersion, steadyDue } from '../records/store.ts';
import { draftOf } from '../scheduler/change-run.ts';
import { nudge, wakeAt } from '../send-nudge.ts';
import { armedNudge, armedRecords } from './deadline-records.ts';
import { measure } from './expect-finish.ts';
import { survey } from './survey.ts';
import { wordReport } from './word-report.ts';

/** Many misses at once go on under a new nudge, so that a step stays short. */
const ROUNDS = 4;

/** Looks at one interval's deadlines, stores what it will report, and only then reports it. */
export async function stepDeadlines(engine: Engine, ref: RunRef): Promise<void> {
  if (!engine.schedules) return;
  for (let round = 0; round < ROUNDS; round++) if ((await look(engine, ref)) === 'done') return;
  await nudge(engine, armedNudge(ref));
}

async function look(engine: Engine, ref: RunRef): Promise<'done' | 'again'> {
  const stored = await armedRecords.read(engine.table, ref);
  if (stored?.due === undefined) return 'done';
  await raiseNotices(engine, ref, stored.value);
  const { value, due: wanted } = await decide(engine, ref, stored.value);
  const due = steadyDue(stored, wanted, engine.clock.now());
  if (due === stored.due && encode(value) === encode(stored.value)) return 'done';
  const won = await armedRecords.write(engine.table, ref, { value, version: nextVersion(stored), due });
  if (!won || value.notices) return 'again';
  if (due !== stored.due) await wakeAt(engine, armedNudge(ref), due);
  return 'done';
}

async function decide(engine: Engine, ref: RunRef, before: Armed): Promise<{ value: Armed; due?: number }> {
  const now = engine.clock.now();
  const dag = await readDag(engine, ref.dag);
  // A result counts from when its task recorded it, whether or not the run has taken it in.
  const draft = await draftOf(engine, await runRecords.read(engine.table, ref), {});
  const seen = await survey(engine, dag, before, draft && closeDraft(draft), now);
  const { armed, run, graph, begun } = seen;
  const { standings, reports, due } = review(seen.sightings, armed.interval.end, now);
  const notices = await Promise.all(reports.map((report) => wordReport(engine, seen, report)));

  const measures = begun && hasEnded(run) && !armed.measured;
  if (measures) await measure(engine, run, graph);
  const ownMiss = notices.find(
    ({ type, deadline }) => type === 'deadline.missed' && deadlinesOf(graph)[deadline]?.task === undefined,
  );
  const value: Armed = {
    ...armed,
    letters: lettersOf(standings),
    blamed: ownMiss?.task ?? armed.blamed,
    notices: notices.length > 0 ? notices : undefined,
    measured: measures || armed.measured,
  };
  const expectsNews = !isAtRest(run) && (isOpen(value) || !value.measured);
  const next = Math.min(due, expectsNews ? recheckAt(armed.interval.end, now, engine.timing) : Infinity);
  return { value, due: next === Infinity ? undefined : next };
}

async function raiseNotices(engine: Engine, { dag, run }: RunRef, armed: Armed): Promise<void> {
  if (!armed.notices) return;
  const graph = await loadGraph(engine.blobs, armed.spec);
  const date = dateOf(armed.interval, graph.spec.datedBy);
  for (const { deadline, ...notice } of armed.notices) {
    const { task, remediation } = itemAt(deadlinesOf(graph), deadline);
    const owner = task === undefined ? undefined : taskAt(graph, task);
    const occurrence = {
      ...notice,
      dag,
      run,
      key: owner ? 'task' : 'dag',
      origin: 'schedule' as const,
      interval: intervalView(armed.interval),
      remediation: remediation && fillIn(remediation, { date, dag, run, task: notice.task ?? '' }),
      page: pageOfRun(dag, run, notice.task),
    };
    await raise(engine, occurrence, { task: owner?.on, dag: graph.spec.on, quiet: owner?.shadow });
  }
}
