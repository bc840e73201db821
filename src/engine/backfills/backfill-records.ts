import { LRUCache } from 'lru-cache';
import type { Backfill } from '../../core/backfill/backfill.ts';
import type { StoredPlan } from '../../core/backfill/plan.ts';
import { NotFoundError } from '../../core/input-error.ts';
import { NO_DAG } from '../call.ts';
import type { Engine } from '../engine.ts';
import { type Nudge, subjectKey } from '../nudges.ts';
import { decode } from '../records/format.ts';
import { blobPrefixes } from '../records/keys.ts';
import { loadJson } from '../records/payloads.ts';
import { type Stored, storeOf } from '../records/store.ts';

/** Ids begin with a time, so backfills are stored in order. */
export const backfillRecords = storeOf<string, Backfill>((id) =>
  subjectKey({ dag: NO_DAG, subject: { kind: 'backfill', id } }),
);

export function planFolder(id: string): string {
  return `${blobPrefixes.plans}${id}/`;
}

function isBackfillId(id: string): boolean {
  return /^\d{8}T\d{6}Z-\w{1,20}$/.test(id);
}

/** `runs` have news for it. */
export function backfillNudge(id: string, runs?: string[]): Nudge {
  return { dag: NO_DAG, subject: { kind: 'backfill', id }, tasks: runs };
}

/** The id of the request that one pass of a backfill makes to its runs. */
export function requestIdOf({ id, pass }: Backfill): string {
  return `${id}/${pass}`;
}

export function backfillIdOf(requestId: string): string {
  return requestId.split('/')[0] ?? '';
}

export async function storedBackfill({ table }: Engine, typed: string): Promise<Stored<Backfill>> {
  const stored = isBackfillId(typed.trim()) ? await backfillRecords.read(table, typed.trim()) : undefined;
  if (!stored || stored.value.expired)
    throw new NotFoundError(`There is no backfill "${typed}". "millrace backfills" lists them.`);
  return stored;
}

export async function readBackfill(engine: Engine, typed: string): Promise<Backfill> {
  return (await storedBackfill(engine, typed)).value;
}

const plans = new LRUCache<string, StoredPlan>({ max: 16 });

export async function loadPlan({ blobs }: Engine, { plan: payload }: Backfill): Promise<StoredPlan> {
  const key = 'blob' in payload ? payload.blob : payload.json;
  const plan = plans.get(key) ?? (decode((await loadJson(blobs, payload)) ?? '') as StoredPlan);
  plans.set(key, plan);
  return plan;
}
