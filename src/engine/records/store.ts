/** Typed reads and conditional writes, for every kind of record. */
import type { Key, Row, Table, Write } from '../ports/table.ts';
import { decode, encode } from './format.ts';

export interface Stored<T> {
  value: T;
  version: number;
  due?: number;
}

export interface Store<Ref, T> {
  fromRow(row: Row): Stored<T>;
  read(table: Table, ref: Ref): Promise<Stored<T> | undefined>;
  readMany(table: Table, refs: readonly Ref[]): Promise<(Stored<T> | undefined)[]>;
  write(table: Table, ref: Ref, next: Stored<T> & Pick<Write, 'creates' | 'unsynced'>): Promise<boolean>;
  delete(table: Table, ref: Ref, version: number): Promise<boolean>;
  /** Applies `change` until a write of it wins. It may return undefined to leave the record alone. */
  update(
    table: Table,
    ref: Ref,
    change: (value: T | undefined) => T | undefined,
    due?: number,
  ): Promise<Stored<T> | undefined>;
}

/** For a record whose stored form is not its value. */
export interface Packing<T> {
  pack(value: T): unknown;
  unpack(stored: unknown): T;
}

export function storeOf<Ref, T>(
  keyOf: (ref: Ref) => Key,
  packing: Packing<T> = { pack: (value) => value, unpack: (stored) => stored as T },
): Store<Ref, T> {
  const store: Store<Ref, T> = {
    fromRow: ({ body, version, due }) => ({ value: packing.unpack(decode(body)), version, due }),
    async read(table, ref) {
      const row = await table.get(keyOf(ref));
      return row && store.fromRow(row);
    },
    async readMany(table, refs) {
      if (refs.length === 0) return [];
      return (await table.getMany(refs.map(keyOf))).map((row) => row && store.fromRow(row));
    },
    write(table, ref, { value, version, due, creates, unsynced }) {
      const { partition, sort } = keyOf(ref);
      return table.put({
        partition,
        sort,
        version,
        body: encode(packing.pack(value)),
        due,
        creates,
        unsynced,
      });
    },
    delete: (table, ref, version) => table.delete(keyOf(ref), version),
    async update(table, ref, change, due) {
      for (;;) {
        const stored = await store.read(table, ref);
        const value = change(stored?.value);
        if (value === undefined) return stored;
        const next = { value, version: nextVersion(stored), due: due ?? stored?.due };
        if (await store.write(table, ref, next)) return next;
      }
    },
  };
  return store;
}

export function nextVersion(stored: Stored<unknown> | undefined): number {
  return (stored?.version ?? 0) + 1;
}

/** Waking early does no harm, and moving a due time costs two index writes. */
export function steadyDue(
  stored: Stored<unknown>,
  wanted: number | undefined,
  now: number,
): number | undefined {
  const { due } = stored;
  return wanted !== undefined && due !== undefined && due > now && due <= wanted ? due : wanted;
}
