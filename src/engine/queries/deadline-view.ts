/** Deadlines as users see them. */
import { itemAt } from '../../core/base/item-at.ts';
import { hasOpenDeadline, isOpen, standingsOf } from '../../core/deadlines/armed.ts';
import { deadlinesOf, hasDeadlines, taskIdOf, deadlineTime } from '../../core/graph/deadline.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { runName } from '../../core/time/names.ts';
import { keyAt, type Interval } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { ComingDeadline, DagView, DeadlineView } from '../../replies/dags.ts';
import type { Reader } from '../context/engine.ts';
import { readDeadlineStatus, type DeadlineStatus } from '../reads/deadline-status.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { isoOrNull } from '../reads/labels.ts';
import { latestArmed } from '../records/deadlines.ts';
import { runRecords } from '../records/runs.ts';

/** A list of DAGs carries these for each, and must fit one reply. */
const SHOWN = 20;
const INTERVALS_READ = 100;

/** The earliest few. */
export function comingDeadlines(graph: Graph, interval: Interval): ComingDeadline[] {
  return deadlinesOf(graph)
    .map((one) => ({ one, at: deadlineTime(one, interval) }))
    .sort((a, b) => a.at - b.at)
    .slice(0, SHOWN)
    .map(({ one, at }) => ({ task: taskIdOf(graph, one) ?? null, at: isoOf(at) }));
}

/** Those of the latest interval that has ended, and the newest that are still open before it. Open ones come first. */
export async function viewDeadlines(
  reader: Reader,
  dag: KnownDag,
  most = SHOWN,
): Promise<Pick<DagView, 'deadlines' | 'openDeadlines'>> {
  const { table, clock } = reader;
  const latest = hasDeadlines(dag.graph) ? await latestArmed(table, dag.state.id, INTERVALS_READ) : [];
  const views: DeadlineView[] = [];
  let openDeadlines = 0;
  for (const [age, armed] of latest.entries()) {
    if (age > 0 && !hasOpenDeadline(armed)) continue;
    if (openDeadlines >= most) {
      openDeadlines += standingsOf(armed).filter(isOpen).length;
      continue;
    }
    const run = await runRecords.read(table, { dag: dag.state.id, run: keyAt(armed.interval.start) });
    const all = viewsOf(await readDeadlineStatus(reader, dag, armed, run?.value, clock.now()));
    const open = all.filter(({ state }) => isOpen(state));
    views.push(...(age === 0 ? all : open));
    openDeadlines += open.length;
  }
  views.sort((a, b) => Number(isOpen(b.state)) - Number(isOpen(a.state)));
  return { deadlines: views.slice(0, most), openDeadlines };
}

function viewsOf({ graph, run, dag, begun, facts, informed }: DeadlineStatus): DeadlineView[] {
  const moves = begun || (!dag.state.paused && !dag.state.absent);
  return facts.flatMap(({ standing, time, outlook, expected, deliveredAt }, index) => {
    if (standing === 'void') return [];
    const isExpected = informed && moves && outlook === 'open' && deliveredAt === undefined;
    return {
      run: run.id,
      name: runName(run, graph.spec),
      date: run.date,
      task: taskIdOf(graph, itemAt(deadlinesOf(graph), index)) ?? null,
      at: isoOf(time),
      state: standing,
      expectedAt: isoOrNull(isExpected ? expected?.likely : undefined),
      deliveredAt: isoOrNull(deliveredAt),
    };
  });
}
