import { InputError } from '../../core/base/errors.ts';
import { isSameJson } from '../../core/base/json.ts';
import { withHorizon, withTurn, type DagState } from '../../core/schedule/dag-state.ts';
import { intervalAt, type Interval } from '../../core/time/timeline.ts';
import type { Engine } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import type { AuditedChange } from '../records/audit.ts';
import { loadGraph } from '../records/specs.ts';
import { changeDag } from './deploy.ts';

/**
 * Comes before a request writes any run: from here on, no edit of the schedule can reshape its intervals (G1).
 * Resolves to the DAG as it then stands, which a push may have changed. Its `turn` is the request's own.
 */
export async function reserve(
  engine: Engine,
  dag: KnownDag,
  intervals: readonly Interval[],
  entry: AuditedChange,
  change = (state: DagState): DagState => state,
): Promise<KnownDag> {
  const reserved = await changeDag(engine, dag, entry, (state) => {
    const hasMoved = ({ start, end }: Interval): boolean => {
      const current = intervalAt(state.timeline, start);
      return current.start !== start || current.end !== end;
    };
    if (!isSameJson(state.timeline, dag.state.timeline) && intervals.some(hasMoved))
      throw new InputError(`The schedule of ${state.id} has just changed. Ask again.`);
    const last = intervals.at(-1);
    return change(withTurn(last ? withHorizon(state, last.end) : state));
  });
  const graph = reserved.spec === dag.graph.hash ? dag.graph : await loadGraph(engine.blobs, reserved.spec);
  return { ...dag, state: reserved, graph };
}
