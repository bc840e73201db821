import { taskAt } from '../../core/graph.ts';
import type { Draft } from '../../core/run/draft.ts';
import { listOf } from '../../core/words.ts';
import type { KnownDag } from '../known-dag.ts';
import { idsWithin, pagesOf } from '../page.ts';
import { labelOf, type RunLabel } from '../queries/run-view.ts';

/** A page ends once it has this many runs or task instances, so that it is done within an HTTP request. */
const PAGE = { runs: 200, taskInstances: 100_000 };

/** What a request touches. */
export interface Amendment {
  state: 'preview' | 'done';
  dag: string;
  runs: (RunLabel & { taskInstances: number })[];
  /** The tasks touched in any of the runs, as many as fit a reply. */
  tasks: string[];
  taskInstances: number;
  /** One request touches a page of runs. If there are more, the same request with this `cursor` goes on. */
  next?: string;
}

interface Tally {
  add(draft: Draft, tasks: readonly number[]): boolean;
  isFull(): boolean;
  total(): Amendment;
}

export function tally(dag: KnownDag, state: Amendment['state']): Tally {
  const runs: Amendment['runs'] = [];
  const ids = new Set<string>();
  let taskInstances = 0;
  return {
    add({ run, graph }, tasks) {
      if (tasks.length === 0) return false;
      runs.push({ ...labelOf(run, graph), taskInstances: tasks.length });
      for (const task of tasks) ids.add(taskAt(graph, task).id);
      taskInstances += tasks.length;
      return true;
    },
    isFull: () => runs.length >= PAGE.runs || taskInstances >= PAGE.taskInstances,
    total: () => ({ state, dag: dag.state.id, runs, tasks: idsWithin(ids), taskInstances }),
  };
}

/** For the audit log. */
export function detailsOf({ runs, tasks, taskInstances }: Amendment): Record<string, unknown> {
  return {
    from: runs[0]?.run,
    to: runs.at(-1)?.run,
    runs: runs.length,
    tasks: listOf(tasks, 20),
    taskInstances,
  };
}

/** Sends a request for every page of its selection, and adds them up. */
export async function wholeAmendment(request: (cursor?: string) => Promise<Amendment>): Promise<Amendment> {
  const pages: Amendment[] = [];
  for await (const page of pagesOf(request)) pages.push(page);
  return pages.reduce(({ state, dag, runs, tasks, taskInstances }, page) => ({
    state,
    dag,
    runs: runs.concat(page.runs),
    tasks: [...new Set(tasks.concat(page.tasks))],
    taskInstances: taskInstances + page.taskInstances,
  }));
}
