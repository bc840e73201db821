import { type Graph, taskAt } from '../graph.ts';
import { isUnfinished, stateOf } from './phase.ts';
import { phaseAt, type Run } from './run.ts';

/** What lies before a run: nothing, an interval that has yet to run, or the previous interval's run. */
export type Past = { kind: 'none' } | { kind: 'missing' } | { kind: 'run'; run: Run; graph: Graph };

export function looksToPast(run: Run, graph: Graph): boolean {
  return run.interval !== undefined && graph.dependOnPast.some((task) => isUnfinished(phaseAt(run, task)));
}

/** The unfinished tasks that `dependsOnPast` holds back. */
export function heldByPast(run: Run, graph: Graph, past: Past): Set<number> {
  const passes = (task: number): boolean => {
    if (past.kind !== 'run') return past.kind === 'none';
    const earlier = past.graph.indexOf.get(taskAt(graph, task).id);
    if (earlier === undefined) return true;
    const phase = phaseAt(past.run, earlier);
    // A task that joined the graph after the previous run was done is new, and has no past.
    // Nor does a backfill of a few tasks give a past to a run that began with none.
    if (phase === 'none') return past.run.whole === true || run.noPast === true;
    return stateOf(phase) === 'success' || stateOf(phase) === 'skipped';
  };
  return new Set(graph.dependOnPast.filter((task) => isUnfinished(phaseAt(run, task)) && !passes(task)));
}
