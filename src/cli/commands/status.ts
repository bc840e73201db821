import { InputError } from '../../core/input-error.ts';
import { type DagView, viewDag } from '../../engine/queries/dag-view.ts';
import { viewRun } from '../../engine/queries/run-view.ts';
import { type OneRun, readRun } from '../../engine/run-selection.ts';
import { describeCounts, describeRun, describeTasks, stateWord, timeIn, took } from '../describe.ts';
import { everyDag, fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function status(
  invocation: Invocation,
  options: OneRun & { limit: number },
  id: string | undefined,
): Promise<number> {
  const { engine } = await invocation.workspace();
  const namesRun = (options.date ?? options.id) !== undefined;
  if (id === undefined) {
    if (namesRun) throw new InputError('Name the DAG too: millrace status DAG --date DATE.');
    const views: DagView[] = [];
    for (const dag of await everyDag(invocation)) views.push(await viewDag(engine, dag, 1));
    invocation.show(views, describeDags);
  } else if (namesRun) {
    const run = await readRun(engine, await fromState(invocation, id), options);
    invocation.show(await viewRun(engine, run), describeTasks);
  } else {
    invocation.show(await viewDag(engine, await fromState(invocation, id), options.limit), describeDag);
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
  const rows = dags.map((dag) => {
    const [last] = dag.runs;
    return [dag.dag, scheduleOf(dag), nextOf(dag), last ? `${last.date} ${stateWord(last.state)}` : 'none'];
  });
  return table(['DAG', 'SCHEDULE', 'NEXT RUN', 'LATEST RUN'], rows);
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
    ...dag.gaps.map(({ start, end }) => `Gap: the schedule passed over ${time(start)} to ${time(end)}.`),
    rows.length > 0 ? table(['RUN', 'STATE', 'TOOK', 'TASKS'], rows) : 'It has no run yet.',
  ].join('\n');
}
