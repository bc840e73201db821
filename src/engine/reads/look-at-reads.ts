/** Whether the datasets that tasks read are there. It only reads, so the scheduler and `why` see the same. */
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { isExternal } from '../../core/graph/settings.ts';
import { awaitedReads, type Coverage, type Read } from '../../core/graph/spec.ts';
import { phaseAt, type Run, type RunRef } from '../../core/run/run.ts';
import { awaitedRuns, describeAwaited } from './awaited-runs.ts';
import { remembered, type Lookup } from './lookup.ts';
import { refsToWatch } from './replacers.ts';
import { sourcesOfRead, type Source } from './sources.ts';

/** A read that is not met yet. */
export interface UnmetRead extends Coverage {
  reason: string;
  /** Absent if nothing writes the dataset. */
  source?: Source;
  /** The writer's task, and what has to move first. The run's own steps tell of its own tasks. */
  task?: string;
  blockers: RunRef[];
}

/** For each of these tasks that has to wait, the first of its reads that is not met. */
export async function lookAtReads(
  lookup: Lookup,
  run: Run,
  graph: Graph,
  tasks: readonly number[],
): Promise<Map<number, UnmetRead>> {
  const look = remembered((json: string) => lookAtRead(lookup, run, graph, JSON.parse(json) as Read));
  const held = new Map<number, UnmetRead>();
  for (const task of tasks) {
    for (const read of awaitedReads(taskAt(graph, task))) {
      const unmet = await look(JSON.stringify(read));
      if (!unmet) continue;
      held.set(task, unmet);
      break;
    }
  }
  return held;
}

async function lookAtRead(
  lookup: Lookup,
  run: Run,
  graph: Graph,
  read: Read,
): Promise<UnmetRead | undefined> {
  const sources = await sourcesOfRead(lookup, read);
  if (sources.length === 0 && !isExternal(lookup.reader.settings, read.dataset))
    return { blockers: [], reason: `It reads ${read.dataset}, but no DAG that writes it is deployed.` };
  for (const source of sources) {
    for await (const one of awaitedRuns(lookup, run, graph, source)) {
      if (one.short === undefined) continue;
      const ref = { dag: source.dag.state.id, run: one.target.run };
      const blockers = one.run === run ? [] : refsToWatch(ref, one.replacedBy);
      return {
        offset: read.offset,
        source,
        task: source.task,
        blockers,
        reason: describeAwaited(source, one),
      };
    }
  }
  return undefined;
}

/** The same for one task of a stored run, if it is ready. */
export async function unmetReadOf(
  lookup: Lookup,
  run: Run,
  graph: Graph,
  task: number,
): Promise<UnmetRead | undefined> {
  return phaseAt(run, task) === 'ready'
    ? (await lookAtReads(lookup, run, graph, [task])).get(task)
    : undefined;
}
