import type { Graph } from '../../core/graph.ts';
import { mayHaveExpired } from '../../core/retention.ts';
import { looksToPast, type Past } from '../../core/run/past.ts';
import type { Run } from '../../core/run/run.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import { dagRecords } from '../records/dags.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';

/** A date in `skipDates` has no result of its own, so the past is the last interval before it. */
export async function readPast({ table, blobs }: Engine, run: Run, graph: Graph): Promise<Past> {
  if (!run.interval || !looksToPast(run, graph)) return { kind: 'none' };
  let later = run;
  for await (const earlier of runsOf(table, run.dag, {
    to: keyAt(run.interval.start - 1),
    newestFirst: true,
    page: 1,
  })) {
    if (earlier.interval?.end !== later.interval?.start) {
      const expected = earlier.interval && !later.noPast && graph.spec.schedule?.catchup !== 'latest';
      const state = expected ? (await dagRecords.read(table, run.dag))?.value : undefined;
      const isMissing = state && !mayHaveExpired(state, { end: later.interval?.start ?? Infinity });
      return { kind: isMissing ? 'missing' : 'none' };
    }
    if (earlier.state !== 'skipped')
      return { kind: 'run', run: earlier, graph: await loadGraph(blobs, earlier.spec) };
    later = earlier;
  }
  return { kind: 'none' };
}
