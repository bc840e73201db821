import { type Graph, taskAt } from '../core/graph.ts';
import type { Request, Run } from '../core/run/run.ts';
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
  background: boolean;
  priority: number;
}

export const taskWorkload: WorkloadType<TaskWork> = {
  name: 'task',
  version: 1,
  key: ({ dag, run, task, fence }) => `${dag}/${run}/${task}/${fence}`,
  tier: ({ background }) => (background ? tiers.background : tiers.live),
  rank: ({ priority }) => -priority,
};

export function dispatchesOf(run: Run, graph: Graph, tasks: readonly number[]): TaskWork[] {
  if (tasks.length === 0) return [];
  const fences = new Map(run.flights.map(({ task, fence }) => [task, fence]));
  const { dag, spec, interval, date, request } = run;
  return tasks.map((task) => {
    const { id, shadow = false, priority } = taskAt(graph, task);
    const fence = fences.get(task) ?? 0;
    return { dag, run: run.id, task: id, fence, spec, interval, date, request, background: shadow, priority };
  });
}
