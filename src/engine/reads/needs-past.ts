/** Whether a run may be waiting for an earlier run of its own DAG, itself or by way of other DAGs. */
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { runKey, refOf, tasksThatOnlyWait, type Run, type RunRef } from '../../core/run/run.ts';
import { isBlockedByPast } from '../../core/run/status.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { lookAtTrigger } from './look-at-trigger.ts';
import type { Lookup } from './lookup.ts';
import { sourcesOf } from './sources.ts';

export async function needsPast(lookup: Lookup, first: Run): Promise<boolean> {
  // The past of a run that it has triggered is what its own earlier runs trigger.
  const runs = new Map([[runKey(refOf(first)), first]]);
  for (const run of runs.values()) {
    if (isBlockedByPast(run.status)) return true;
    const graph = await loadGraph(lookup.reader.blobs, run.spec);
    const waiting = tasksThatOnlyWait(run, graph);
    if (await leadsTo(lookup, graph, waiting, first.dag)) return true;
    const refs = await (run.status.state === 'queued'
      ? holdersIn(lookup, run.dag)
      : triggeredBy(lookup, run, graph, waiting));
    for (const stored of await runRecords.readMany(lookup.reader.table, refs))
      if (stored) runs.set(runKey(refOf(stored.value)), stored.value);
  }
  return false;
}

/** Whether these tasks wait for a DAG that is made from that one. */
async function leadsTo(lookup: Lookup, graph: Graph, tasks: readonly number[], id: string): Promise<boolean> {
  const toFollow = tasks.map((task) => taskAt(graph, task));
  const seen = new Set<string>();
  for (const task of toFollow) {
    for (const { dag } of await sourcesOf(lookup, task)) {
      if (dag.state.id === id) return true;
      if (seen.has(dag.state.id)) continue;
      seen.add(dag.state.id);
      toFollow.push(...dag.graph.withInputs.map((one) => taskAt(dag.graph, one)));
    }
  }
  return false;
}

async function holdersIn(lookup: Lookup, dag: string): Promise<RunRef[]> {
  return (await lookup.dag(dag))?.state.runSlots.map(({ run }) => ({ dag, run })) ?? [];
}

async function triggeredBy(
  { reader }: Lookup,
  run: Run,
  graph: Graph,
  tasks: readonly number[],
): Promise<RunRef[]> {
  const refs: RunRef[] = [];
  for (const active of run.active.filter(({ task }) => tasks.includes(task))) {
    const { triggers } = taskAt(graph, active.task);
    const status = triggers && (await lookAtTrigger(reader, run, graph, active, triggers));
    if (status && !status.over) refs.push(...status.blockers);
  }
  return refs;
}
