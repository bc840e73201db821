/** The part of a DAG's step that turns the updates in its inbox into runs. */
import pMap from 'p-map';
import { isSameJson } from '../../core/base/json.ts';
import { limits } from '../../core/base/limits.ts';
import type { Payload } from '../../core/base/payload.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { DagState } from '../../core/schedule/dag-state.ts';
import type { SlotPlan } from '../../core/schedule/run-slots.ts';
import { updatesForRun, type Update } from '../../core/schedule/updates.ts';
import { timedId } from '../../core/time/timeline.ts';
import type { Engine } from '../context/engine.ts';
import { addToInbox } from '../effects/send-updates.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { touchedUpdates, updateOf, writtenRuns } from '../reads/partitions.ts';
import { loadJson, outputsFolder, savePayload } from '../records/payloads.ts';
import { readInbox, takenRecords, updateRecords, type UpdateRef } from '../records/updates.ts';
import { historyOf } from '../staleness/history.ts';

const WRITTEN_AT_ONCE = 32;
/** A new DAG looks this far back for a writer's latest success. */
const RUNS_SEARCHED = 100;

/** Marks the updates that the latest run has taken, or fills the inbox from history for a new dataset. Resolves to the state then, if there was either to do. */
export async function tendInbox(engine: Engine, { state, graph }: KnownDag): Promise<DagState | undefined> {
  const { table, blobs, clock } = engine;
  if (state.taking) {
    const taken = JSON.parse((await loadJson(blobs, state.taking)) ?? '[]') as UpdateRef[];
    async function remove(ref: UpdateRef): Promise<void> {
      await takenRecords.add(table, ref, { at: clock.now() });
      await table.delete(updateRecords.keyOf(ref), 1);
    }
    await pMap(taken, remove, { concurrency: WRITTEN_AT_ONCE });
    return { ...state, taking: undefined };
  }
  const { datasets, catchup } = graph.spec.onUpdates ?? {};
  if (!engine.schedules || state.absent || isSameJson(state.follows, datasets)) return undefined;
  for (const dataset of datasets?.filter((name) => !state.follows?.includes(name)) ?? [])
    await addToInbox(engine, graph, await pastUpdates(engine, dataset, catchup === 'all'));
  return { ...state, follows: datasets };
}

/** As a new schedule begins with the latest interval or with the first, so does a new follower of a dataset. */
async function pastUpdates(engine: Engine, dataset: string, all: boolean): Promise<Update[]> {
  const history = historyOf(engine);
  const touches = await history.touches(dataset);
  const updates = touchedUpdates(dataset, all ? touches : touches.slice(-1));
  for (const writer of await history.writers(dataset)) {
    for await (const { run, graph, task } of writtenRuns(engine, writer, all ? Infinity : RUNS_SEARCHED)) {
      updates.push(...[updateOf(dataset, run, graph, task) ?? []].flat());
      if (!all) break;
    }
  }
  return all ? updates : updates.sort((a, b) => (a.partition < b.partition ? -1 : 1)).slice(-1);
}

/** The plan with a run for all the updates that wait, if a run slot is free. One write grants it and takes them. */
export async function withRunForUpdates(
  engine: Engine,
  plan: SlotPlan,
  { spec }: Graph,
  grant: number,
): Promise<SlotPlan> {
  const { state } = plan;
  const { onUpdates } = spec;
  if (!onUpdates || state.paused || state.absent || state.runSlots.length >= spec.maxActiveRuns) return plan;
  const now = engine.clock.now();
  // An engine that follows no schedule leaves the DAG due for one that does.
  if (!engine.schedules) return { ...plan, due: now };
  const waiting = await Promise.all(
    onUpdates.datasets.map((dataset) => waitingIn(engine, state.id, dataset)),
  );
  const updates = updatesForRun(onUpdates, waiting);
  if (!updates) return plan;

  const run = timedId(now, `u${grant}`);
  const save = (value: unknown): Promise<Payload> =>
    savePayload(
      engine.blobs,
      outputsFolder({ dag: state.id, run, generation: state.generation }),
      JSON.stringify(value),
    );
  const open = {
    updates: await save(updates.map(({ dataset, date, interval, by }) => ({ dataset, date, interval, by }))),
  };
  const taking = await save(
    waiting.flat().map(({ dataset, partition, version }) => ({ dag: state.id, dataset, partition, version })),
  );
  return {
    ...plan,
    state: { ...state, taking, runSlots: [...state.runSlots, { run, grant, open }] },
    due: now,
  };
}

/** Those that were delivered again after a run took them are removed. */
async function waitingIn({ table }: Engine, dag: string, dataset: string): Promise<Update[]> {
  for (;;) {
    const updates = await readInbox(table, dag, dataset, limits.updatesPerRun);
    const refs = updates.map((one) => ({ dag, ...one }));
    const markers = await takenRecords.readMany(table, refs);
    const repeats = refs.filter((_, at) => markers[at]);
    if (repeats.length === 0) return updates;
    await pMap(repeats, (ref) => table.delete(updateRecords.keyOf(ref), 1), { concurrency: WRITTEN_AT_ONCE });
  }
}
