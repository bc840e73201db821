import { LRUCache } from 'lru-cache';
import type { Backfill } from '../../core/backfills/backfill.ts';
import type { StoredPlan } from '../../core/backfills/plan.ts';
import type { RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { NotFoundError } from '../../core/base/errors.ts';
import type { BlobReader } from '../ports/blobs.ts';
import type { TableReader } from '../ports/table.ts';
import { decode } from '../store/format.ts';
import { blobPrefixes, keyOfTarget } from '../store/keys.ts';
import { backfillNudge } from '../store/nudges.ts';
import { storeOf } from '../store/store.ts';
import { readToken } from '../store/token.ts';
import { loadJson } from './payloads.ts';
import { upgradeBackfill } from './upgrades.ts';

/** Ids begin with a time, so backfills are stored in order. */
export const backfillRecords = storeOf<string, Backfill>((id) => keyOfTarget(backfillNudge(id)), {
  upgrades: [upgradeBackfill],
});

export function planFolder(id: string): string {
  return `${blobPrefixes.plans}${id}/`;
}

function isBackfillId(id: string): boolean {
  return /^\d{8}T\d{6}Z-\w{1,20}$/.test(id);
}

/** The id of the request that one pass of a backfill makes to its runs. */
export function requestIdOf({ id, pass }: Backfill): string {
  return `${id}/${pass}`;
}

export function backfillIdOf(requestId: string): string {
  return requestId.split('/')[0] ?? '';
}

export async function readBackfill(table: TableReader, typed: string): Promise<Backfill> {
  const stored = isBackfillId(typed.trim()) ? await backfillRecords.read(table, typed.trim()) : undefined;
  if (!stored || stored.value.expired)
    throw new NotFoundError(`There is no backfill "${typed}". "millrace backfills" lists them.`);
  return stored.value;
}

const plans = new LRUCache<string, StoredPlan | RefreshPlan>({ max: 16 });

export async function loadPlan(
  blobs: BlobReader,
  { plan: payload }: Backfill,
): Promise<StoredPlan | RefreshPlan> {
  const key = 'blob' in payload ? payload.blob : payload.json;
  const plan = plans.get(key) ?? decode<StoredPlan | RefreshPlan>((await loadJson(blobs, payload)) ?? '');
  plans.set(key, plan);
  return plan;
}

/** The id of the backfill that a preview's token has started, if any. */
export async function startedBy(table: TableReader, token: string | undefined): Promise<string | undefined> {
  return token === undefined ? undefined : (await backfillRecords.read(table, readToken(token).id))?.value.id;
}
