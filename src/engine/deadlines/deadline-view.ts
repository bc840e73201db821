/** Deadlines as users see them. */
import { isAhead, isOpen, type Standing } from '../../core/deadlines/armed.ts';
import { deadlinesOf, hasDeadlines, taskIdOf, timeOf } from '../../core/deadlines/deadline.ts';
import type { Graph } from '../../core/graph.ts';
import { itemAt } from '../../core/item-at.ts';
import { type Interval, keyAt } from '../../core/time/timeline.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import { isoOrNull } from '../queries/run-view.ts';
import { runRecords } from '../records/runs.ts';
import { latestArmed } from './deadline-records.ts';
import { type Survey, survey } from './survey.ts';

/** A list of DAGs carries these for each, and must fit one reply. */
const SHOWN = 20;
const INTERVALS_READ = 5;

export interface ComingDeadline {
  /** Null for the DAG's own. */
  task: string | null;
  at: string;
}

export interface DeadlineView extends ComingDeadline {
  run: string;
  date: string;
  state: Exclude<Standing, 'void'>;
  /** Null once it is delivered, if only a person can bring that about, or with no earlier run to go by. */
  expectedAt: string | null;
  deliveredAt: string | null;
}

/** The earliest few. */
export function comingDeadlines(graph: Graph, interval: Interval): ComingDeadline[] {
  return deadlinesOf(graph)
    .map((one) => ({ one, at: timeOf(one, interval) }))
    .sort((a, b) => a.at - b.at)
    .slice(0, SHOWN)
    .map(({ one, at }) => ({ task: taskIdOf(graph, one) ?? null, at: isoOf(at) }));
}

/** Those of the latest interval that has ended, and those still open of the few before it. Open ones come first. */
export async function viewDeadlines(engine: Engine, dag: KnownDag): Promise<DeadlineView[]> {
  if (!hasDeadlines(dag.graph)) return [];
  const { table, clock } = engine;
  const views: DeadlineView[] = [];
  for (const [age, armed] of (await latestArmed(table, dag.state.id, INTERVALS_READ)).entries()) {
    if (age > 0 && !isOpen(armed)) continue;
    const run = await runRecords.read(table, { dag: dag.state.id, run: keyAt(armed.interval.start) });
    const all = viewsOf(await survey(engine, dag, armed, run?.value, clock.now()));
    views.push(...all.filter((view) => age === 0 || !isSettled(view)));
  }
  return views.sort((a, b) => Number(isSettled(a)) - Number(isSettled(b))).slice(0, SHOWN);
}

function isSettled({ state }: DeadlineView): boolean {
  return !isAhead(state) && state !== 'missed';
}

function viewsOf({ graph, run, dag, begun, sightings, informed }: Survey): DeadlineView[] {
  const moves = begun || (!dag.state.paused && !dag.state.absent);
  return sightings.flatMap(({ standing, time, prospect, expected, deliveredAt }, index) => {
    if (standing === 'void') return [];
    const isExpected = informed && moves && prospect === 'open' && deliveredAt === undefined;
    return {
      run: run.id,
      date: run.date,
      task: taskIdOf(graph, itemAt(deadlinesOf(graph), index)) ?? null,
      at: isoOf(time),
      state: standing,
      expectedAt: isoOrNull(isExpected ? expected?.likely : undefined),
      deliveredAt: isoOrNull(deliveredAt),
    };
  });
}
