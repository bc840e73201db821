/** Runs and tasks as users see them: plain JSON, with times as ISO strings. */
import { allTasks, type Graph, taskAt } from '../../core/graph.ts';
import { stateOf, type TaskState } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run, type RunState } from '../../core/run/run.ts';
import { type TaskRecord, untouchedTask } from '../../core/task-record.ts';
import type { Interval } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import { loadValue } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { tasksOfRun } from '../records/tasks.ts';

export interface IntervalView {
  start: string;
  end: string;
}

export interface RunLabel {
  dag: string;
  run: string;
  date: string;
  /** Null for a DAG with no schedule. */
  interval: IntervalView | null;
  timezone: string;
}

export interface RunSummary extends RunLabel {
  state: RunState;
  startedAt: string | null;
  endedAt: string | null;
  timedOut?: boolean;
  /** Tasks in each state, from the run's record alone: those that are running count as queued. */
  counts: Partial<Record<TaskState, number>>;
}

export interface TaskView {
  state: TaskState;
  tries: number;
  /** Of the latest try. */
  startedAt: string | null;
  endedAt: string | null;
  output?: unknown;
  /** Why the latest try failed, was lost or skipped itself. */
  reason?: string;
  shadow?: boolean;
}

export interface RunView extends Omit<RunSummary, 'counts'> {
  tasks: Record<string, TaskView>;
}

export function isoOrNull(instant: number | undefined): string | null {
  return instant === undefined ? null : isoOf(instant);
}

export function intervalView({ start, end }: Pick<Interval, 'start' | 'end'>): IntervalView {
  return { start: isoOf(start), end: isoOf(end) };
}

export function labelOf(run: Pick<Run, 'dag' | 'id' | 'date' | 'interval'>, graph: Graph): RunLabel {
  const { dag, id, date, interval } = run;
  const timezone = interval?.zone ?? graph.spec.timezone;
  return { dag, run: id, date, interval: interval ? intervalView(interval) : null, timezone };
}

function headOf(run: Run, graph: Graph): Omit<RunSummary, 'counts'> {
  const { state, startedAt, endedAt, timedOut } = run;
  const times = { startedAt: isoOrNull(startedAt), endedAt: isoOrNull(endedAt) };
  return { ...labelOf(run, graph), state, ...times, ...(timedOut && { timedOut }) };
}

export function summaryOf(run: Run, graph: Graph): RunSummary {
  const counts: RunSummary['counts'] = {};
  for (let task = 0; task < run.phases.length; task++) {
    const state = stateOf(phaseAt(run, task));
    counts[state] = (counts[state] ?? 0) + 1;
  }
  return { ...headOf(run, graph), counts };
}

/** A dispatched task is running once its record shows a claim. */
export function taskStateOf(run: Run, task: number, record: TaskRecord): TaskState {
  const state = stateOf(phaseAt(run, task));
  if (state !== 'queued') return state;
  return record.tries.at(-1)?.fence === run.flights.find((flight) => flight.task === task)?.fence
    ? 'running'
    : state;
}

export async function viewRun({ table, blobs }: Engine, run: Run): Promise<RunView> {
  const graph = await loadGraph(blobs, run.spec);
  const records = await tasksOfRun(table, refOf(run));
  const tasks: [string, TaskView][] = [];
  for (const task of allTasks(graph)) {
    const { id, shadow } = taskAt(graph, task);
    const record = records.get(id) ?? untouchedTask;
    const latest = record.tries.at(-1);
    const state = taskStateOf(run, task, record);
    const view: TaskView = {
      state,
      tries: latest?.number ?? 0,
      startedAt: isoOrNull(latest?.startedAt),
      endedAt: isoOrNull(latest?.endedAt),
    };
    if (state === 'success' && record.output) view.output = await loadValue(blobs, record.output);
    const outcome = latest?.outcome;
    const ownDoing = ['failed', 'retrying', 'skippedItself'].includes(phaseAt(run, task));
    if (ownDoing && outcome && 'reason' in outcome) view.reason = outcome.reason;
    if (shadow) view.shadow = true;
    tasks.push([id, view]);
  }
  return { ...headOf(run, graph), tasks: Object.fromEntries(tasks) };
}
