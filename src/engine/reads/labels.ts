/** How a run is named to users: plain JSON, with times as ISO strings. */
import { DamageError, damageOf } from '../../core/base/errors.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { Run, RunRef } from '../../core/run/run.ts';
import { runName, runNameOn } from '../../core/time/names.ts';
import type { Interval } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { IntervalView, RunLabel } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from './known-dag.ts';
import { lookupOf } from './lookup.ts';

export function isoOrNull(instant: number | undefined): string | null {
  return instant === undefined ? null : isoOf(instant);
}

export function intervalView({ start, end }: Pick<Interval, 'start' | 'end'>): IntervalView {
  return { start: isoOf(start), end: isoOf(end) };
}

export function labelOf(run: Pick<Run, 'dag' | 'id' | 'date' | 'interval'>, graph: Graph): RunLabel {
  const { dag, id, date, interval } = run;
  const timezone = interval?.zone ?? graph.spec.timezone;
  const name = runName(run, graph.spec);
  return { dag, run: id, name, date, interval: interval ? intervalView(interval) : null, timezone };
}

export function nameIn({ state, graph }: KnownDag, run: string): string {
  return runNameOn(state.timeline, run, graph.spec);
}

/** Names runs of any DAGs by their ids alone, and reads each DAG once. */
export function namerOf(reader: Reader): (ref: RunRef) => Promise<string> {
  const lookup = lookupOf(reader);
  return async ({ dag, run }) => {
    const known = await lookup.dag(dag).catch(damageOf);
    return known && !(known instanceof DamageError) ? nameIn(known, run) : run;
  };
}
