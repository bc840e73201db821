import { taskAt } from '../../core/graph/graph.ts';
import { intervalAt } from '../../core/time/timeline.ts';
import { timeOfRun, type RunTime } from '../../core/waits/coverage.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import type { Lookup } from '../reads/lookup.ts';
import { coveredTargets, sourcesOf } from '../reads/sources.ts';
import type { Scope } from './dependents.ts';

/** A ring of DAGs that read each other's past would widen its spans step by step, without end. */
const WIDENINGS = 8;

/** The runs whose changes can reach a DAG's runs that end from one time to another. */
export async function scopeOf(
  lookup: Lookup,
  dag: KnownDag,
  from = -Infinity,
  to = Infinity,
): Promise<Scope> {
  const scope = new Map<string, { from: number; to: number; widened: number }>();
  const pending = new Set<KnownDag>();
  function widen(one: KnownDag, wanted: { from: number; to: number }): void {
    const known = scope.get(one.state.id) ?? { from: Infinity, to: -Infinity, widened: 0 };
    const earliest = one.graph.dependOnPast.length > 0 ? -Infinity : wanted.from;
    if (known.from <= earliest && known.to >= wanted.to) return;
    const isEndless = known.widened >= WIDENINGS;
    scope.set(one.state.id, {
      from: earliest >= known.from ? known.from : isEndless ? -Infinity : earliest,
      to: wanted.to <= known.to ? known.to : isEndless ? Infinity : wanted.to,
      widened: known.widened + 1,
    });
    pending.add(one);
  }
  widen(dag, { from, to });
  for (const one of pending) {
    pending.delete(one);
    const { state, graph } = one;
    const own = scope.get(state.id) ?? { from, to };
    const timeAt = (end: number): RunTime =>
      timeOfRun(
        { interval: graph.spec.schedule && intervalAt(state.timeline, end - 1), createdAt: end },
        graph.spec,
      );
    for (const task of graph.withInputs) {
      for (const source of await sourcesOf(lookup, taskAt(graph, task))) {
        const endAt = (end: number, at: number): number | undefined =>
          Number.isFinite(end)
            ? [...coveredTargets(timeAt(end), source)].reverse().at(at)?.interval?.end
            : end;
        widen(source.dag, { from: endAt(own.from, 0) ?? -Infinity, to: endAt(own.to, -1) ?? Infinity });
      }
    }
  }
  return scope;
}
