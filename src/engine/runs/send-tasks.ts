import type { Graph } from '../../core/graph/graph.ts';
import { admitTasks } from '../../core/pools/admission.ts';
import type { Draft } from '../../core/run/draft.ts';
import type { Run } from '../../core/run/run.ts';
import type { Engine } from '../context/engine.ts';
import { changePool } from '../effects/change-pool.ts';
import { dispatchesOf, taskWorkload } from '../store/task-workload.ts';
import { workloadMessage } from '../store/workloads.ts';

/** Dispatches, in the draft, the tasks that have room and shares of their pools. Resolves to those that need a message. */
export async function admit(engine: Engine, draft: Draft, heldBack: ReadonlySet<number>): Promise<number[]> {
  const { settings, timing, newId } = engine;
  const admission = admitTasks(draft, { heldBack, settings, timing, newId });
  let next = admission.next();
  while (!next.done) next = admission.next(await changePool(engine, next.value));
  return next.value;
}

/** Comes once their dispatches are stored. */
export async function sendTasks(
  engine: Engine,
  run: Run,
  graph: Graph,
  tasks: readonly number[],
  now: number,
): Promise<void> {
  const work = dispatchesOf(run, graph, tasks, now);
  if (work.length > 0) await engine.work.send(work.map((one) => workloadMessage(taskWorkload, one)));
}
