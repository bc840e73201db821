import type { Graph } from '../../core/graph.ts';
import { looksToPast, type Past } from '../../core/run/past.ts';
import type { Run } from '../../core/run/run.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import { firstRunOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';

export async function readPast({ table, blobs }: Engine, run: Run, graph: Graph): Promise<Past> {
  if (!run.interval || !looksToPast(run, graph)) return { kind: 'none' };
  const earlier = await firstRunOf(table, run.dag, { to: keyAt(run.interval.start - 1), newestFirst: true });
  if (earlier?.interval?.end === run.interval.start) {
    return { kind: 'run', run: earlier, graph: await loadGraph(blobs, earlier.spec) };
  }
  const expected = earlier?.interval && !run.noPast && graph.spec.schedule?.catchup !== 'latest';
  return { kind: expected ? 'missing' : 'none' };
}
