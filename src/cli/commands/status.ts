import { InputError } from '../../core/input-error.ts';
import type { DeadlineView } from '../../engine/deadlines/deadline-view.ts';
import { itemsOf } from '../../engine/page.ts';
import type { DagView } from '../../engine/queries/dag-view.ts';
import { wholeRun } from '../../engine/queries/run-view.ts';
import type { OneRun } from '../../engine/run-selection.ts';
import { connect } from '../connect.ts';
import { describeCounts, describeRun, describeTasks, stateWord, timeIn, took } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function status(
  invocation: Invocation,
  { date, id, limit }: OneRun & { limit: number },
  dag: string | undefined,
): Promise<number> {
  const { operations } = await connect(invocation);
  const namesRun = (date ?? id) !== undefined;
  if (dag === undefined) {
    if (namesRun) throw new InputError('Name the DAG too: millrace status DAG --date DATE.');
    invocation.show(await itemsOf(operations.listDags), describeDags);
  } else if (namesRun) {
    invocation.show(await wholeRun((cursor) => operations.getRun({ dag, date, id, cursor })), describeTasks);
  } else {
    const view = await operations.getDag({ dag });
    invocation.show(
      { ...view, runs: await itemsOf((page) => operations.listRuns({ dag, ...page }), limit) },
      describeDag,
    );
  }
  return exitCodes.done;
}

function scheduleOf({ schedule, timezone }: DagView): string {
  return schedule === null ? 'when asked' : `${schedule} ${timezone}`;
}

function nextOf({ absent, paused, next, timezone }: DagView): string {
  if (absent) return 'not deployed';
  return paused ? 'paused' : next ? timeIn(timezone, next.runsAt) : 'none';
}

function describeDags(dags: DagView[]): string {
  const hasDeadlines = dags.some((dag) => dag.deadlines.length > 0);
  const rows = dags.map((dag) => {
    const [last] = dag.runs;
    const [deadline] = dag.deadlines;
    return [
      dag.dag,
      scheduleOf(dag),
      nextOf(dag),
      last ? `${last.date} ${stateWord(last.state)}` : 'none',
      ...(hasDeadlines ? [deadline ? describeDeadline(dag, deadline) : ''] : []),
    ];
  });
  return table(['DAG', 'SCHEDULE', 'NEXT RUN', 'LATEST RUN', ...(hasDeadlines ? ['DEADLINE'] : [])], rows);
}

function describeDeadline(
  { timezone }: DagView,
  { at, state, expectedAt, deliveredAt }: DeadlineView,
): string {
  const parts = [
    `${timeIn(timezone, at)} ${state.replace('_', ' ')}`,
    expectedAt && `expected finish ${timeIn(timezone, expectedAt)}`,
    deliveredAt && `done ${timeIn(timezone, deliveredAt)}`,
  ];
  return parts.filter(Boolean).join(', ');
}

function describeDag(dag: DagView): string {
  const time = (iso: string): string => timeIn(dag.timezone, iso);
  const rows = dag.runs.map((run) => [
    describeRun(run),
    stateWord(run.state),
    took(run),
    describeCounts(run.counts),
  ]);
  return [
    `${dag.dag}: ${scheduleOf(dag)}. Next run: ${nextOf(dag)}. ${dag.absent ?? ''}`.trimEnd(),
    ...dag.deadlines.map(
      (one) => `Deadline of ${one.task ?? 'the run'} for ${one.date}: ${describeDeadline(dag, one)}.`,
    ),
    ...dag.gaps.map(({ start, end }) => `Gap: the schedule passed over ${time(start)} to ${time(end)}.`),
    ...(dag.expiredUntil ? [`Runs up to ${time(dag.expiredUntil)} have expired.`] : []),
    rows.length > 0 ? table(['RUN', 'STATE', 'TOOK', 'TASKS'], rows) : 'It has no run yet.',
  ].join('\n');
}
