import { type Graph, taskAt } from '../core/graph.ts';
import { type Flight, isBackground, originOf, type Request, type Run } from '../core/run/run.ts';
import type { Interval } from '../core/time/timeline.ts';
import type { TaskRef } from './records/tasks.ts';
import { tiers, type WorkloadType } from './workloads.ts';

/** One dispatch, with all that its runner needs, so that a claim reads only the task's record. */
export interface TaskWork extends TaskRef {
  fence: number;
  spec: string;
  interval?: Interval;
  date: string;
  request: Request;
  queuedAt: number;
  background: boolean;
  priority: number;
  onWorkers?: boolean;
  /** It goes on with the latest try, perhaps after a call that was lost. */
  continues?: boolean;
  afterLoss?: boolean;
}

export const taskWorkload: WorkloadType<TaskWork> = {
  name: 'task',
  version: 1,
  key: ({ dag, run, task, fence }) => `${dag}/${run}/${task}/${fence}`,
  tier: ({ background }) => (background ? tiers.background : tiers.live),
  // A further check goes after a first call of the same priority.
  rank: ({ priority, continues }) => -priority + (continues ? 0.5 : 0),
  onWorkers: ({ onWorkers }) => onWorkers ?? false,
};

export function workOf(
  run: Run,
  graph: Graph,
  { task, fence, continues, losses }: Flight,
  queuedAt: number,
): TaskWork {
  const { dag, life, spec, interval, date } = run;
  const { id, priority, onWorkers } = taskAt(graph, task);
  const [request, background] = [originOf(run, task), isBackground(run, graph, task)];
  const afterLoss = losses ? true : undefined;
  return {
    dag,
    run: run.id,
    life,
    task: id,
    fence,
    spec,
    interval,
    date,
    request,
    queuedAt,
    background,
    priority,
    onWorkers,
    continues,
    afterLoss,
  };
}

export function dispatchesOf(run: Run, graph: Graph, tasks: readonly number[], now: number): TaskWork[] {
  const flights = new Map(run.flights.map((flight) => [flight.task, flight]));
  return tasks.flatMap((task) => flights.get(task) ?? []).map((flight) => workOf(run, graph, flight, now));
}
