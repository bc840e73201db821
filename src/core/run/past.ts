import { type Graph, taskAt } from '../graph.ts';
import { anyUnsuccessful, isUnfinished, stateOf } from './phase.ts';
import { phaseAt, type Run } from './run.ts';

/** What lies before a run: nothing, an interval that has yet to run, or the previous interval's run. */
export type Past = { kind: 'none' } | { kind: 'missing' } | { kind: 'run'; run: Run; graph: Graph };

export function looksToPast(run: Run, graph: Graph): boolean {
  return (
    run.interval !== undefined &&
    graph.dependOnPast.findLast((task) => isUnfinished(phaseAt(run, task))) !== undefined
  );
}

/** The unfinished tasks that `dependsOnPast` holds back. */
export function heldByPast(run: Run, graph: Graph, past: Past): Set<number> {
  if (past.kind === 'none' || (past.kind === 'run' && !anyUnsuccessful(past.run.phases))) return new Set();
  const passes = (task: number): boolean => {
    if (past.kind === 'missing') return false;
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
