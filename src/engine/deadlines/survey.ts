/** Gathers what is known of an interval's deadlines. It writes nothing, so `status` uses it too. */
import { type Armed, isAhead, lettersOf, rearm, standingsOf } from '../../core/deadlines/armed.ts';
import { deadlinesOf, timeOf } from '../../core/deadlines/deadline.ts';
import { deliveredAt } from '../../core/deadlines/deliveries.ts';
import { type Prospects, prospectsOf } from '../../core/deadlines/prospect.ts';
import type { Sighting } from '../../core/deadlines/review.ts';
import type { Graph } from '../../core/graph.ts';
import { itemAt } from '../../core/item-at.ts';
import { openDraft } from '../../core/run/draft.ts';
import { blankRun, type Run } from '../../core/run/run.ts';
import { intervalAt, keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import { loadGraph } from '../records/specs.ts';
import { expectFinish } from './expect-finish.ts';

export interface Survey {
  now: number;
  dag: KnownDag;
  armed: Armed;
  graph: Graph;
  /** A blank one, if it has not `begun`. */
  run: Run;
  begun: boolean;
  prospects: Prospects;
  sightings: Sighting[];
  /** Whether earlier runs stand behind the expected finishes. */
  informed: boolean;
}

/** `now` is from before the run was read, so a result that came in time is never taken for a miss. */
export async function survey(
  engine: Engine,
  dag: KnownDag,
  stored: Armed,
  found: Run | undefined,
  now: number,
): Promise<Survey> {
  const armedOn = await loadGraph(engine.blobs, stored.spec);
  const graph = found ? await loadGraph(engine.blobs, found.spec) : armedOn;
  const armed = rearm(afterEdits(stored, dag, found), armedOn, graph, now);
  const { interval } = armed;
  const run =
    found ?? blankRun(graph, keyAt(interval.start), interval, { id: '', origin: 'schedule', at: now });

  const standings = standingsOf(armed);
  const isAwaited = standings.some(
    (standing, index) =>
      (isAhead(standing) || standing === 'missed') && deliveredAt(run, index) === undefined,
  );
  const expected = isAwaited ? await expectFinish(engine, run, graph, interval) : undefined;
  const prospects = prospectsOf(openDraft(run, graph, now, 0));
  const sightings = deadlinesOf(graph).map((deadline, index) => ({
    standing: itemAt(standings, index),
    time: timeOf(deadline, interval),
    deliveredAt: deliveredAt(run, index),
    prospect: prospects.of(deadline),
    expected: expected?.finishes[index],
  }));
  const informed = expected?.informed ?? false;
  return { now, dag, armed, graph, run, begun: found !== undefined, prospects, sightings, informed };
}

/** An edit can still reshape an interval that nobody has asked for, or do away with it. */
function afterEdits(armed: Armed, { state }: KnownDag, run: Run | undefined): Armed {
  const interval = run?.interval ?? intervalAt(state.timeline, armed.interval.start);
  if (interval.start === armed.interval.start) return { ...armed, interval };
  return { ...armed, letters: lettersOf(standingsOf(armed).map((one) => (isAhead(one) ? 'void' : one))) };
}
