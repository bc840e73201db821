/** Who is yet to look at old runs: the schedule, backfills, `dependsOnPast`, and waits and reads in other DAGs. */
import pMap from 'p-map';
import { hasBackfillEnded } from '../../../core/backfills/backfill.ts';
import { addTo } from '../../../core/base/add-to.ts';
import type { Graph } from '../../../core/graph/graph.ts';
import type { DagSpec } from '../../../core/graph/spec.ts';
import { withPast, type NeededSpan } from '../../../core/schedule/retention.ts';
import { comingIntervals } from '../../../core/schedule/schedule.ts';
import { intervalAt } from '../../../core/time/timeline.ts';
import { spanOfRun } from '../../../core/waits/awaited.ts';
import { slackOf } from '../../../core/waits/coverage.ts';
import type { Engine } from '../../context/engine.ts';
import { knownDags, readDag, type KnownDag } from '../../reads/known-dag.ts';
import { lookupOf, type Lookup } from '../../reads/lookup.ts';
import { readPastOf } from '../../reads/read-past.ts';
import { sourcesOf } from '../../reads/sources.ts';
import { backfillRecords } from '../../records/backfills.ts';
import { runRecords, unfinishedRuns } from '../../records/runs.ts';
import { loadGraph } from '../../records/specs.ts';
import { findStale } from '../../staleness/find-stale.ts';
import { historyOf } from '../../staleness/history.ts';
import { hashOf } from '../../store/format.ts';
import { partitions } from '../../store/keys.ts';
import { DELETED_AT_ONCE, SWEEP_PAGE, type Stage, type Sweep } from './sweep.ts';

type Needs = Map<string, NeededSpan[]>;

/** What a DAG's runs from one time to another need of other DAGs, and of its own past. */
async function awaitedBy(
  lookup: Lookup,
  spec: DagSpec,
  { from, to }: NeededSpan,
): Promise<[string, NeededSpan][]> {
  const spans: [string, NeededSpan][] = [];
  for (const task of spec.tasks) {
    for (const source of await sourcesOf(lookup, task)) {
      const [{ dag, window = 0, offset = 0 }, slack] = [source, slackOf(source)];
      spans.push([dag.state.id, { from: from + offset - window - slack, to: to + offset + slack }]);
    }
  }
  return spans;
}

/** It comes first in a pass. Schedules only move on, so what it notes errs on the side of keeping. */
export const noteAwaited: Stage = async (sweep, cursor) => {
  const { items, next } = await knownDags(sweep.engine, { cursor, limit: SWEEP_PAGE });
  sweep.budget -= items.length + 1;
  const lookup = lookupOf(sweep.engine);
  for (const { state, graph } of items) {
    if (state.absent) continue;
    const [coming] = comingIntervals(state, graph.spec, sweep.now);
    const starts = [coming, ...state.runSlots.map(({ open }) => open?.interval)].map(
      (one) => one?.start ?? sweep.now,
    );
    for (const [dag, { from }] of await awaitedBy(lookup, graph.spec, {
      from: Math.min(...starts),
      to: Infinity,
    })) {
      const key = hashOf(dag);
      sweep.awaited[key] = Math.min(sweep.awaited[key] ?? Infinity, from);
    }
  }
  return next;
};

async function needsOfWork(engine: Engine): Promise<Needs> {
  const { table, blobs } = engine;
  const needs: Needs = new Map();
  const lookup = lookupOf(engine);
  const add = (dag: string, need: NeededSpan): void => {
    addTo(needs, dag, need);
  };
  const addAwaited = async ({ spec }: Graph, span: NeededSpan): Promise<void> => {
    for (const [dag, need] of await awaitedBy(lookup, spec, span)) add(dag, need);
  };
  const backfills = (await table.range({ partition: partitions.backfills }))
    .map((row) => backfillRecords.fromRow(row).value)
    .filter((backfill) => !backfill.refresh && !hasBackfillEnded(backfill));
  await pMap(
    backfills,
    async ({ dag, first, last }) => {
      const { state, graph } = await readDag(engine, dag);
      const span = { from: first, to: intervalAt(state.timeline, last).end };
      add(dag, span);
      await addAwaited(graph, span);
    },
    { concurrency: DELETED_AT_ONCE },
  );
  for (const stored of await runRecords.readMany(table, await unfinishedRuns(table))) {
    if (!stored) continue;
    const { dag, spec } = stored.value;
    const { start, end } = spanOfRun(stored.value);
    const graph = await loadGraph(blobs, spec);
    const reached = [...(await readPastOf(engine, stored.value, graph)).values()];
    for (const { earlier } of reached)
      if (earlier?.run.interval) add(dag, { from: earlier.run.interval.end, to: end });
    if (graph.dependOnPast.length > 0) add(dag, { from: start, to: end });
    await addAwaited(graph, { from: start, to: end });
  }
  // A refresh needs a stale run's inputs, and without them the run would pass for fresh.
  for (const { run, graph } of new Set(
    (await findStale(historyOf(engine))).stale.map(({ known }) => known),
  )) {
    const { start, end } = spanOfRun(run);
    if (graph.dependOnPast.length > 0) add(run.dag, { from: start, to: start });
    await addAwaited(graph, { from: start, to: end });
  }
  return needs;
}

const readInStep = new WeakMap<Sweep, Needs>();

/** The work under way is read once in a step, and only by one that finds something to delete. */
export async function needsOf(sweep: Sweep, { state, graph }: KnownDag): Promise<NeededSpan[]> {
  // A schedule that has not begun could yet reach any interval, and would run again one that it found missing.
  if (state.cursor === undefined) return [{ from: -Infinity, to: Infinity }];
  const ofWork = readInStep.get(sweep) ?? (await needsOfWork(sweep.engine));
  readInStep.set(sweep, ofWork);
  const coming = { from: Math.min(state.cursor, sweep.awaited[hashOf(state.id)] ?? Infinity), to: Infinity };
  return [coming, ...(ofWork.get(state.id) ?? [])].map((need) => withPast(state, graph.spec, need));
}
