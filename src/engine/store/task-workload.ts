import type { Payload } from '../../core/base/payload.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import type { Slice } from '../../core/run/mapping.ts';
import { releaseOf } from '../../core/run/pins.ts';
import {
  isBackground,
  originOf,
  type ActiveTask,
  type Request,
  type Run,
  type TaskRef,
} from '../../core/run/run.ts';
import { storedIdsFor } from '../../core/run/stored-ids.ts';
import type { Interval } from '../../core/time/timeline.ts';
import { routeOf, tiers, type WorkloadType } from './workloads.ts';

/** One dispatch, with all that its runner needs, so that a claim reads only the task's record. */
export interface TaskWork extends TaskRef {
  fence: number;
  spec: string;
  /** With none, it takes the newest. */
  release?: string;
  interval?: Interval;
  date: string;
  updates?: Payload;
  request: Request;
  queuedAt: number;
  background: boolean;
  priority: number;
  onWorkers?: boolean;
  /** It goes on with the latest try, perhaps after a call that was lost. */
  continues?: boolean;
  afterLoss?: boolean;
  /** The task very likely has no record yet, so its claim tries to make one without reading first. */
  isFirst?: boolean;
  /** The tries that have failed since it was last opened. */
  failures?: number;
  /** For an item: where its slice begins, that slice's stretch of the list, and the `generation` of its run. */
  slice?: Pick<Slice, 'first' | 'list' | 'generation'>;
}

export const taskWorkload: WorkloadType<TaskWork> = {
  name: 'task',
  version: 2,
  key: ({ dag, run, task, fence }) => `${dag}/${run}/${task}/${fence}`,
  tier: ({ background }) => (background ? tiers.background : tiers.live),
  // A further check goes after a first call of the same priority.
  rank: ({ priority, continues }) => -priority + (continues ? 0.5 : 0),
  route: routeOf,
};

export function workOf(
  run: Run,
  graph: Graph,
  { task, fence, continues, losses, failures }: ActiveTask,
  queuedAt: number,
): TaskWork {
  const { dag, generation, spec, interval, date } = run;
  const { id, priority, onWorkers } = taskAt(graph, task);
  const [request, background] = [originOf(run, task), isBackground(run, graph, task)];
  const afterLoss = losses ? true : undefined;
  return {
    dag,
    run: run.id,
    generation,
    storedIds: storedIdsFor(run, id),
    task: id,
    fence,
    spec,
    release: releaseOf(run, task),
    interval,
    date,
    updates: run.updates,
    request,
    queuedAt,
    background,
    priority,
    onWorkers,
    continues,
    afterLoss,
    isFirst: (request.at <= run.createdAt && !continues && !losses && !failures) || undefined,
    failures,
    slice: run.slice && { first: run.slice.first, list: run.slice.list, generation: run.slice.generation },
  };
}

export function dispatchesOf(run: Run, graph: Graph, tasks: readonly number[], now: number): TaskWork[] {
  const active = new Map(run.active.map((activeTask) => [activeTask.task, activeTask]));
  return tasks
    .flatMap((task) => active.get(task) ?? [])
    .map((activeTask) => workOf(run, graph, activeTask, now));
}
