/** Reads runs as staleness judges them: each once, and each on its DAG's deployed graph, whose edges are the ones that count. */
import { DamageError, damageOf } from '../../core/base/errors.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { VersionRanges } from '../../core/run/basis.ts';
import { onGraph } from '../../core/run/move.ts';
import { blankRun, runKey, type Run, type RunRef } from '../../core/run/run.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { lookupOf, remembered, type Lookup } from '../reads/lookup.ts';
import { readRuns } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { touchRecords } from '../records/touches.ts';

const READ_AT_ONCE = 500;

export interface KnownRun {
  dag: KnownDag;
  graph: Graph;
  run: Run;
}

export interface History extends Lookup {
  runs(dag: KnownDag, ids: readonly string[]): Promise<(KnownRun | undefined)[]>;
  /** Takes a run that has been read already, or that is yet to be stored, in place of its record. */
  adopt(dag: KnownDag, run: Run): Promise<KnownRun>;
  has(dag: KnownDag, id: string): boolean;
  touches(dataset: string): Promise<VersionRanges>;
}

export function historyOf(reader: Reader, lookup = lookupOf(reader)): History {
  const { table, blobs } = reader;
  const known = new Map<string, Promise<KnownRun | undefined>>();
  const keyOf = ({ state }: KnownDag, run: string): string => runKey({ dag: state.id, run });

  async function onDeployed(dag: KnownDag, run: Run): Promise<KnownRun> {
    const { graph } = dag;
    if (run.spec === graph.hash) return { dag, graph, run };
    const own = await loadGraph(blobs, run.spec).catch(damageOf);
    // Without its graph, nothing that the run says of its tasks can be read.
    const moved =
      own instanceof DamageError
        ? blankRun(graph, run.id, run.interval, run.request)
        : onGraph(run, own, graph);
    return { dag, graph, run: moved };
  }

  return {
    ...lookup,
    runs(dag, ids) {
      const missing = ids.filter((id) => !known.has(keyOf(dag, id)));
      for (let from = 0; from < missing.length; from += READ_AT_ONCE) {
        const some = missing.slice(from, from + READ_AT_ONCE);
        const read = readRuns(table, dag.state.id, some);
        for (const [at, id] of some.entries())
          known.set(
            keyOf(dag, id),
            read.then((runs) => runs[at] && onDeployed(dag, runs[at])),
          );
      }
      return Promise.all(ids.map(async (id) => known.get(keyOf(dag, id))));
    },
    async adopt(dag, run) {
      const key = keyOf(dag, run.id);
      if (!known.has(key)) known.set(key, onDeployed(dag, run));
      return (await known.get(key)) ?? onDeployed(dag, run);
    },
    has: (dag, id) => known.has(keyOf(dag, id)),
    touches: remembered(
      async (dataset: string) => (await touchRecords.read(table, dataset))?.value.versions ?? [],
    ),
  };
}

export async function findKnownRun(history: History, ref: RunRef): Promise<KnownRun | undefined> {
  const dag = await history.dag(ref.dag);
  return dag && (await history.runs(dag, [ref.run]))[0];
}
