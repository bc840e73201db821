/**
 * Runs are first listed for deletion in their DAG's record, and only then deleted, each under the version that was judged.
 * So a request that comes first saves the run whole, and a step that dies leaves its work written down.
 */
import pMap from 'p-map';
import { hasRestedSince, refOf, type Run } from '../../../core/run/run.ts';
import type { DagState, PendingDeletion } from '../../../core/schedule/dag-state.ts';
import { ONCE_RUN } from '../../../core/schedule/once.ts';
import { isNeeded, withExpired } from '../../../core/schedule/retention.ts';
import { keyAt } from '../../../core/time/timeline.ts';
import { update, write } from '../../context/write.ts';
import { allDags, dagRecords } from '../../records/dags.ts';
import { armedRecords, cursorRecords } from '../../records/deadlines.ts';
import { failurePartitionOf } from '../../records/failures.ts';
import { pointerKey, positionOf, runRecords, runsOf } from '../../records/runs.ts';
import { signalPartitionOf, signalRecords } from '../../records/signals.ts';
import { loadGraph } from '../../records/specs.ts';
import { subscriptionPartitionOf } from '../../records/subscriptions.ts';
import { pageOf } from '../../store/page.ts';
import type { Stored } from '../../store/store.ts';
import { erasePartition, eraseRows, eraseSlices, eraseTries } from './erase.ts';
import { needsOf } from './needs.ts';
import { DELETED_AT_ONCE, SWEEP_PAGE, type Stage, type Sweep } from './sweep.ts';

/** The cursor is a DAG's id and a position among its runs. Neither holds a space. */
export const expireRuns: Stage = async (sweep, cursor) => {
  const [first, position = ''] = cursor.split(' ');
  const dags = await allDags(sweep.engine.table, { from: first, limit: SWEEP_PAGE + 1 });
  for (const [at, state] of dags.entries()) {
    if (at === SWEEP_PAGE) return state.id;
    for (let from: string | undefined = state.id === first ? position : ''; from !== undefined;) {
      if (sweep.budget <= 0 || !(await deletePending(sweep, state.id))) return `${state.id} ${from}`;
      const next: string | undefined = await markPage(sweep, state.id, from);
      if (next === undefined && !(await deletePending(sweep, state.id))) return `${state.id} ${from}`;
      from = next;
    }
  }
  return undefined;
};

/** Resolves to where the next page begins. */
async function markPage(sweep: Sweep, dag: string, from: string): Promise<string | undefined> {
  const { table } = sweep.engine;
  const old = runsOf(table, dag, { from, to: `${keyAt(sweep.cutoff)}~`, page: SWEEP_PAGE });
  const { items, next } = await pageOf(old, SWEEP_PAGE, positionOf);
  sweep.budget -= items.length + 1;
  const spent = items.filter((run) => hasRestedSince(run, sweep.cutoff));
  const stored = spent.length > 0 ? await dagRecords.read(table, dag) : undefined;
  if (!stored || (stored.value.heldUntil ?? 0) > sweep.now) return next;
  const runs = await unwanted(sweep, stored.value, spent);
  if (runs.length === 0) return next;
  const listed = { value: withDeletions(stored.value, runs), due: stored.due };
  const written = await write(
    sweep.engine,
    dagRecords,
    dag,
    (found) => (found === stored ? listed : undefined),
    stored,
  );
  return written?.value === listed.value ? next : from;
}

async function unwanted(sweep: Sweep, state: DagState, spent: readonly Run[]): Promise<Stored<Run>[]> {
  const { table, blobs } = sweep.engine;
  // After an outage, a deadline that is yet to be armed or judged would take a deleted run for a miss.
  if (((await cursorRecords.read(table, state.id))?.due ?? Infinity) <= sweep.cutoff) return [];
  const graph = await loadGraph(blobs, state.spec);
  const needs = await needsOf(sweep, { state, graph });
  const kept = new Set(state.runSlots.map(({ run }) => run));
  // Every later run of another DAG may wait for it.
  if (graph.spec.once) kept.add(ONCE_RUN);
  const refs = spent
    .filter(({ id, interval }) => !kept.has(id) && !(interval && isNeeded(interval, needs)))
    .map(refOf);
  const armed = await armedRecords.readMany(table, refs);
  const runs = await runRecords.readMany(
    table,
    refs.filter((_, at) => armed[at]?.due === undefined),
  );
  return runs.flatMap((run) =>
    run && run.due === undefined && hasRestedSince(run.value, sweep.cutoff) ? run : [],
  );
}

function withDeletions(state: DagState, runs: readonly Stored<Run>[]): DagState {
  const deleting = runs.map(({ value: run, version }) => ({
    run: run.id,
    generation: run.generation,
    version,
    position: run.interval ? undefined : positionOf(run),
  }));
  const intervals = runs.flatMap(({ value }) => value.interval ?? []);
  return {
    ...withExpired(state, intervals),
    deleting: [...(state.deleting ?? []), ...deleting],
    generation: Math.max(state.generation ?? 0, ...runs.map(({ version }) => version)),
  };
}

/** Resolves to whether none is left. */
async function deletePending(sweep: Sweep, dag: string): Promise<boolean> {
  const { table } = sweep.engine;
  const deleting = (await dagRecords.read(table, dag))?.value.deleting ?? [];
  sweep.budget--;
  if (deleting.length === 0) return true;
  const done = await pMap(deleting, async (one) => sweep.budget > 0 && deleteRun(sweep, dag, one), {
    concurrency: DELETED_AT_ONCE,
  });
  const deleted = new Map(deleting.filter((_, at) => done[at]).map(({ run, version }) => [run, version]));
  await update(sweep.engine, dagRecords, dag, (state) => {
    const left = state?.deleting?.filter(({ run, version }) => deleted.get(run) !== version);
    return state && { ...state, deleting: left?.length ? left : undefined };
  });
  return done.every(Boolean);
}

async function deleteRun(
  sweep: Sweep,
  dag: string,
  { run, generation, version, position }: PendingDeletion,
): Promise<boolean> {
  const { table } = sweep.engine;
  const ref = { dag, run, generation };
  sweep.budget -= 4;
  await table.delete(runRecords.keyOf(ref), version);
  const standing = await runRecords.read(table, ref);
  if (standing && standing.value.generation === generation) return standing.version !== version;
  if (position !== undefined) await table.delete(pointerKey(dag, position), 1);
  const listedAs = `${position ?? run}#`;
  const failures = await table.range({
    partition: failurePartitionOf(dag),
    from: listedAs,
    to: `${listedAs}~`,
  });
  await eraseRows(
    sweep,
    failures.filter(({ sort }) => Number(sort.slice(listedAs.length)) <= version),
  );
  // A recent signal is meant for a run that is to come.
  const signals = await table.range({ partition: signalPartitionOf(ref) });
  await eraseRows(
    sweep,
    signals.filter((row) => (signalRecords.fromRow(row).value.sentAt ?? 0) <= sweep.cutoff),
  );
  return (
    (await eraseSlices(sweep, ref, version)) &&
    (await eraseTries(sweep, ref)) &&
    (standing !== undefined || erasePartition(sweep, subscriptionPartitionOf(ref)))
  );
}
