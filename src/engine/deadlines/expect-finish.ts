/** The facts behind a forecast: what recent runs took, and how long this one's tries have been at it. */
import { type Durations, durationsOn, withRun } from '../../core/deadlines/durations.ts';
import { type Finish, forecast } from '../../core/deadlines/forecast.ts';
import { type Graph, taskAt } from '../../core/graph.ts';
import { itemAt } from '../../core/item-at.ts';
import { phaseAt, refOf, type Run } from '../../core/run/run.ts';
import type { Interval } from '../../core/time/timeline.ts';
import type { Engine } from '../engine.ts';
import { loadGraph } from '../records/specs.ts';
import { nextVersion } from '../records/store.ts';
import { taskRecords } from '../records/tasks.ts';
import { durationRecords } from './deadline-records.ts';

async function alignedTo({ blobs }: Engine, graph: Graph, known: Durations | undefined): Promise<Durations> {
  return known
    ? durationsOn(known, await loadGraph(blobs, known.spec), graph)
    : { spec: graph.hash, runs: [] };
}

/** The expected finish of each deadline, and whether any earlier run stands behind it. */
export async function expectFinish(
  engine: Engine,
  run: Run,
  graph: Graph,
  interval: Interval,
): Promise<{ finishes: Finish[]; informed: boolean }> {
  const { table, clock } = engine;
  const durations = await alignedTo(engine, graph, (await durationRecords.read(table, run.dag))?.value);
  const informed = durations.runs.length > 0;
  const flights = run.flights.filter(({ task, continues }) => {
    const { kind } = taskAt(graph, task);
    const isUnderWay = continues === true || phaseAt(run, task) === 'dispatched';
    return informed && isUnderWay && kind !== 'sensor';
  });
  const records = await taskRecords.readMany(
    table,
    flights.map(({ task }) => ({ ...refOf(run), task: taskAt(graph, task).id })),
  );
  const began = new Map<number, number>();
  for (const [index, stored] of records.entries()) {
    const { task, fence, continues } = itemAt(flights, index);
    const latest = stored?.value.tries.at(-1);
    if (latest && (continues || latest.fence === fence)) began.set(task, latest.queuedAt ?? latest.startedAt);
  }
  return { finishes: forecast({ now: clock.now(), graph, interval, run, began, durations }), informed };
}

/** Reads a run's tasks once, as it ends, so that no forecast has to read history. */
export async function measure(engine: Engine, run: Run, graph: Graph): Promise<void> {
  const { table } = engine;
  const refs = graph.spec.tasks.map(({ id }) => ({ ...refOf(run), task: id }));
  const records = (await taskRecords.readMany(table, refs)).map((stored) => stored?.value);
  for (;;) {
    const stored = await durationRecords.read(table, run.dag);
    const value = withRun(await alignedTo(engine, graph, stored?.value), run, graph, records);
    if (await durationRecords.write(table, run.dag, { value, version: nextVersion(stored) })) return;
  }
}
