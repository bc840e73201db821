import { LRUCache } from 'lru-cache';
import type { Backfill } from '../../core/backfills/backfill.ts';
import type { StoredPlan } from '../../core/backfills/plan.ts';
import type { RefreshPlan } from '../../core/backfills/refresh-plan.ts';
import { InputError, NotFoundError } from '../../core/base/errors.ts';
import { parseMoment } from '../../core/time/moment.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { BlobReader } from '../ports/blobs.ts';
import type { TableReader } from '../ports/table.ts';
import { decode } from '../store/format.ts';
import { blobPrefixes, keyOfTarget } from '../store/keys.ts';
import { backfillNudge } from '../store/nudges.ts';
import { storeOf } from '../store/store.ts';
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

/** A preview's token holds its time, which with its own id names the backfill, and the digest of what it showed. */
const TOKEN = /^((\d{8}T\d{6})\.\d{3}Z)-(\w{1,20})-(\w{16})$/;

export function tokenOf({ newId }: { newId: () => string }, now: number, digest: string): string {
  return `${isoOf(now).replace(/[-:]/g, '')}-${newId()}-${digest}`;
}

export function readToken(token: string): { id: string; at: number; digest: string } {
  const [, time, second, own, digest] = TOKEN.exec(token.trim()) ?? [];
  if (!time || !second || !own || !digest) throw new InputError('The token is not one that a preview gave.');
  return { id: `${second}Z-${own}`, at: parseMoment(time).wall, digest };
}
