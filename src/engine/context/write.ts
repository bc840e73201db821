/** Every change is one conditional write to one record. Whoever loses a race for it reads again, and decides again. */
import { backoff } from '../../core/base/backoff.ts';
import { sleep } from '../ports/clock.ts';
import type { Key, Table } from '../ports/table.ts';
import type { Store, Stored } from '../store/store.ts';
import type { Writer } from './engine.ts';

/** Most races are between two writers, so the first few retries do not pause. */
const ATTEMPTS = { atOnce: 3, most: 100 };

export interface Proposal<T> {
  value: T;
  due?: number;
  /** For a new record whose versions must begin above 1. */
  version?: number;
  /** The value as it is written down, if that is known. */
  body?: string;
}

/**
 * Writes what `propose` makes of a record, unless that is undefined. Resolves to the record as it then stands.
 * After a lost reply `propose` may meet its own write, so it must leave alone what it has changed already.
 * A caller can spare the first read by giving what it expects as `known`: the record, or null for none.
 */
export async function write<Ref, T>(
  { table, clock, timing, random }: Writer,
  store: Store<Ref, T>,
  ref: Ref,
  propose: (
    stored: Stored<T> | undefined,
    lostRace: boolean,
  ) => Proposal<T> | undefined | Promise<Proposal<T> | undefined>,
  known?: Stored<T> | null,
): Promise<Stored<T> | undefined> {
  const { partition, sort } = store.keyOf(ref);
  for (let lost = 0; lost < ATTEMPTS.most; lost++) {
    const pause =
      lost < ATTEMPTS.atOnce ? 0 : Math.floor(random() * backoff(timing.conflict, lost - ATTEMPTS.atOnce));
    if (pause > 0) await sleep(clock, pause);
    const stored = lost === 0 && known !== undefined ? (known ?? undefined) : await store.read(table, ref);
    const proposal = await propose(stored, lost > 0);
    if (!proposal) return stored;
    const { value, due, version = nextVersion(stored), body = store.encode(value) } = proposal;
    if (await table.put({ partition, sort, version, body, due, creates: !stored }))
      return { value, version, body, due };
  }
  throw new Error(`The record ${partition} ${sort} lost ${ATTEMPTS.most} races in a row.`);
}

export function nextVersion(stored: Stored<unknown> | undefined): number {
  return (stored?.version ?? 0) + 1;
}

/** For a change that depends on nothing but the value. The record keeps its due time, unless it is given another. */
export function update<Ref, T>(
  writer: Writer,
  store: Store<Ref, T>,
  ref: Ref,
  change: (value: T | undefined) => T | undefined,
  due?: number,
): Promise<Stored<T> | undefined> {
  return inTurn(writer, store.keyOf(ref), () =>
    write(writer, store, ref, (stored) => {
      const value = change(stored?.value);
      return value === undefined ? undefined : { value, due: due ?? stored?.due };
    }),
  );
}

/** Resolves to the record that was there, or else to the new one. */
export async function create<Ref, T>(
  writer: Writer,
  store: Store<Ref, T>,
  ref: Ref,
  value: T,
  due?: number,
): Promise<Stored<T>> {
  const stored = await write(writer, store, ref, (known) => (known ? undefined : { value, due }));
  return stored ?? { value, version: 1, due, body: store.encode(value) };
}

/** For each record, the work that is last in line. */
const turns = new WeakMap<Table, Map<string, Promise<unknown>>>();

/** Writers in one process take turns at a record, as racing for it would cost each of them many attempts. */
export async function inTurn<Result>(
  { table }: Writer,
  { partition, sort }: Key,
  work: () => Promise<Result>,
): Promise<Result> {
  const byKey = turns.get(table) ?? new Map<string, Promise<unknown>>();
  const key = `${partition} ${sort}`;
  const own = (byKey.get(key) ?? Promise.resolve()).then(work, work);
  turns.set(table, byKey.set(key, own));
  try {
    return await own;
  } finally {
    if (byKey.get(key) === own) byKey.delete(key);
  }
}
