import type { Operations } from '../../api/operations.ts';
import { InputError } from '../../core/base/errors.ts';
import { countOf, withCommas } from '../../core/base/words.ts';
import { describeCounts } from '../../core/explain/counts.ts';
import type { OneRun } from '../../engine/reads/select-runs.ts';
import { itemsOf } from '../../engine/store/page.ts';
import type { DagView, DeadlineView } from '../../replies/dags.ts';
import type { RunSummary } from '../../replies/parts.ts';
import { connect } from '../connect.ts';
import { describeNotes, describeRun, stateWord, timeIn, took } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { showRun } from '../show-run.ts';
import { exitCodes, table } from '../terminal.ts';
import { warnIfUnheard } from '../warn-if-unheard.ts';

export async function status(
  invocation: Invocation,
  { date, id, limit, failed }: OneRun & { limit: number; failed?: boolean },
  dag: string | undefined,
): Promise<number> {
  const connection = await connect(invocation);
  const { operations } = connection;
  const namesRun = (date ?? id) !== undefined;
  if (failed) {
    if (namesRun) throw new InputError('--failed lists runs, so it takes no --date or --id.');
    invocation.show(await failedRuns(operations, dag), describeFailed);
  } else if (dag === undefined) {
    if (namesRun) throw new InputError('Name the DAG too: millrace status DAG --date DATE.');
    invocation.show(await itemsOf(operations.listDags), describeDags);
  } else if (namesRun) {
    await showRun(invocation, connection, { dag, date, id });
  } else {
    const view = await operations.getDag({ dag });
    invocation.show(
      { ...view, runs: await itemsOf((page) => operations.listRuns({ dag, ...page }), limit) },
      describeDag,
    );
  }
  if (invocation.url !== undefined) await warnIfUnheard(operations);
  return exitCodes.done;
}

async function failedRuns(operations: Operations, named: string | undefined): Promise<RunSummary[]> {
  const dags =
    named === undefined
      ? (await itemsOf(operations.listDags)).filter(({ failed }) => failed.count > 0)
      : [{ dag: named }];
  const lists: RunSummary[][] = [];
  for (const { dag } of dags) lists.push(await itemsOf((page) => operations.listFailed({ dag, ...page })));
  return lists.flat();
}

function describeFailed(runs: RunSummary[]): string {
  if (runs.length === 0) return 'No run stands failed.';
  return table(
    ['DAG', 'RUN', 'ID', 'TASKS'],
    runs.map((run) => [run.dag, describeRun(run), run.run, describeCounts(run.counts)]),
  );
}

/** Trouble that the latest runs alone would not show. */
function describeTrouble({
  dag,
  failed,
  blocked,
  mistakes,
  stale,
  requests,
  timezone,
  pauseNote,
}: DagView): string[] {
  const { count, more, oldest } = failed;
  return [
    ...describeNotes(timezone, [pauseNote]).map((note) => `${dag} is paused. ${note}`),
    ...(oldest
      ? [
          `${dag} has ${more ? 'over ' : ''}${countOf(count, 'failed run')}, since ${oldest.name}. See "millrace status --failed".`,
        ]
      : []),
    ...(blocked
      ? [`${dag} is held up at ${blocked.name} by an earlier run. See "millrace why ${dag}".`]
      : []),
    ...(mistakes
      ? [`The file of ${dag} does not load, so its schedule runs the last version that did.`]
      : []),
    ...(stale
      ? [
          `${dag} has ${stale.more ? 'at least ' : ''}${countOf(stale.runs, 'stale run')}, since ${stale.oldest.name}. See "millrace stale".`,
        ]
      : []),
    ...requests.map(
      ({ action, from, to, done, total }) =>
        `A ${action} of ${dag} from ${from} to ${to} has reached ${withCommas(done)} of ${countOf(total, 'interval')}. If its command was stopped, the next engine finishes it.`,
    ),
  ];
}

function scheduleOf({ schedule, timezone }: DagView): string {
  return schedule === null ? 'when asked' : schedule.startsWith('on ') ? schedule : `${schedule} ${timezone}`;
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
      last ? `${last.name} ${stateWord(last.state)}` : 'none',
      ...(hasDeadlines ? [deadline ? describeDeadline(dag, deadline) : ''] : []),
    ];
  });
  const heads = ['DAG', 'SCHEDULE', 'NEXT RUN', 'LATEST RUN', ...(hasDeadlines ? ['DEADLINE'] : [])];
  return [table(heads, rows), ...dags.flatMap(describeTrouble)].join('\n');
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
  const unlisted = dag.openDeadlines - dag.deadlines.length;
  const rows = dag.runs.map((run) => [
    describeRun(run),
    stateWord(run.state),
    took(run),
    describeCounts(run.counts),
  ]);
  return [
    `${dag.dag}: ${scheduleOf(dag)}. Next run: ${nextOf(dag)}. ${dag.absent ?? ''}`.trimEnd(),
    ...dag.deadlines.map(
      (one) => `Deadline of ${one.task ?? 'the run'} for ${one.name}: ${describeDeadline(dag, one)}.`,
    ),
    ...(unlisted > 0
      ? [`${countOf(unlisted, 'more deadline is', 'more deadlines are')} missed or undecided.`]
      : []),
    ...describeTrouble(dag),
    ...dag.gaps.map(({ start, end }) => `Gap: the schedule passed over ${time(start)} to ${time(end)}.`),
    ...(dag.expiredUntil ? [`Runs up to ${time(dag.expiredUntil)} have expired.`] : []),
    rows.length > 0 ? table(['RUN', 'STATE', 'TOOK', 'TASKS'], rows) : 'It has no run yet.',
  ].join('\n');
}
