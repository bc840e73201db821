/** Gathers what is known of an interval's deadlines. It writes nothing, so `status` uses it too. */
import { itemAt } from '../../core/base/item-at.ts';
import {
  deadlineTimes,
  disarm,
  isUndecided,
  rearm,
  standingsOf,
  type Armed,
} from '../../core/deadlines/armed.ts';
import type { DeadlineFacts } from '../../core/deadlines/review.ts';
import { deadlinesOf } from '../../core/graph/deadline.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { deliveredAt } from '../../core/run/deliveries.ts';
import { openDraft } from '../../core/run/draft.ts';
import { outlooksOf, type Outlooks } from '../../core/run/outlook.ts';
import { blankRun, type Run } from '../../core/run/run.ts';
import { intervalAt, keyAt } from '../../core/time/timeline.ts';
import type { Reader } from '../context/engine.ts';
import { loadGraph } from '../records/specs.ts';
import { expectFinish } from './expect-finish.ts';
import type { KnownDag } from './known-dag.ts';

export interface DeadlineStatus {
  now: number;
  dag: KnownDag;
  armed: Armed;
  graph: Graph;
  /** A blank one, if it has not `begun`. */
  run: Run;
  begun: boolean;
  outlooks: Outlooks;
  facts: DeadlineFacts[];
  /** Whether the forecast had any earlier run to go by. */
  informed: boolean;
}

/** `now` is from before the run was read, so a result that came in time is never taken for a miss. */
export async function readDeadlineStatus(
  reader: Reader,
  dag: KnownDag,
  stored: Armed,
  found: Run | undefined,
  now: number,
): Promise<DeadlineStatus> {
  const armedOn = await loadGraph(reader.blobs, stored.spec);
  const graph = found ? await loadGraph(reader.blobs, found.spec) : armedOn;
  // An edit can still reshape an interval that nobody has asked for, or do away with it.
  const edited = found?.interval ?? intervalAt(dag.state.timeline, stored.interval.start);
  const armed =
    edited.start === stored.interval.start
      ? rearm(stored, armedOn, graph, edited, now)
      : rearm(disarm(stored), armedOn, graph, stored.interval, now);
  const { interval } = armed;
  const run =
    found ?? blankRun(graph, keyAt(interval.start), interval, { id: '', origin: 'schedule', at: now });

  const standings = standingsOf(armed);
  const isAwaited = standings.some(
    (standing, index) =>
      (isUndecided(standing) || standing === 'missed') && deliveredAt(run, index) === undefined,
  );
  const expected = isAwaited ? await expectFinish(reader, run, graph, interval) : undefined;
  const outlooks = outlooksOf(openDraft(run, graph, now, 0));
  const times = deadlineTimes(armed, graph);
  const facts = deadlinesOf(graph).map((deadline, index) => ({
    standing: itemAt(standings, index),
    time: itemAt(times, index),
    deliveredAt: deliveredAt(run, index),
    outlook: outlooks.of(deadline),
    expected: expected?.finishes[index],
  }));
  const informed = expected?.informed ?? false;
  return { now, dag, armed, graph, run, begun: found !== undefined, outlooks, facts, informed };
}
