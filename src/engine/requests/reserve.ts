import { withHorizon } from '../../core/dag-state.ts';
import { InputError } from '../../core/input-error.ts';
import { intervalAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import type { Change } from '../records/audit.ts';
import type { Target } from '../run-selection.ts';
import { changeDag } from './deploy.ts';

/** Comes before a request writes any run: from here on, no edit of the schedule can reshape its intervals (G1). */
export function reserve(
  engine: Engine,
  dag: KnownDag,
  targets: readonly Target[],
  entry: Change,
): Promise<void> {
  const intervals = targets.flatMap(({ interval }) => interval ?? []);
  return changeDag(engine, dag, entry, (state) => {
    for (const { start, end } of intervals) {
      const current = intervalAt(state.timeline, start);
      if (current.start !== start || current.end !== end) {
        throw new InputError(`The schedule of ${state.id} has just changed. Ask again.`);
      }
    }
    const last = intervals.at(-1);
    return last ? withHorizon(state, last.end) : state;
  });
}

export function requireDeployed({ state }: KnownDag): void {
  if (state.absent) throw new InputError(`${state.id} cannot run. ${state.absent}`);
}
