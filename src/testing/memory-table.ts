import type { Key, Row, Table } from '../engine/ports/table.ts';
import { enforceRecordSize } from '../engine/store/record-size.ts';

export interface MemoryTable extends Table {
  earliestDue(): number;
}

interface Partition {
  rows: Map<string, Row>;
  /** The sort keys in order, from the first time that a range was read. */
  order?: string[];
}

export function memoryTable(): MemoryTable {
  const partitions = new Map<string, Partition>();
  const dueRows = new Set<Row>();
  const get = ({ partition, sort }: Key): Row | undefined => partitions.get(partition)?.rows.get(sort);

  function replace({ partition, sort }: Key, version: number, next: Row | undefined): boolean {
    const known: Partition = partitions.get(partition) ?? { rows: new Map(), order: undefined };
    const { rows, order } = known;
    const old = rows.get(sort);
    if ((old?.version ?? 0) !== version) return false;
    partitions.set(partition, known);
    if (old) dueRows.delete(old);
    if (next?.due !== undefined) dueRows.add(next);
    if (next) rows.set(sort, next);
    else rows.delete(sort);
    if (next && !old) order?.splice(countBefore(order, sort), 0, sort);
    if (old && !next) order?.splice(countBefore(order, sort), 1);
    return true;
  }

  return {
    get: (key) => Promise.resolve(get(key)),
    getMany: (keys) => Promise.resolve(keys.map(get)),
    put: ({ partition, sort, version, body, due, creates }) =>
      new Promise((resolve) => {
        const row = { partition, sort, version, body, due };
        enforceRecordSize(row);
        resolve(replace(row, creates ? 0 : version - 1, row));
      }),
    delete: (key, version) => Promise.resolve(replace(key, version, undefined)),
    range({ partition, from = '', to, descending, limit = Infinity }) {
      const known = partitions.get(partition);
      const order = known
        ? (known.order ??= [...known.rows.keys()].sort((a, b) => Buffer.from(a).compare(Buffer.from(b))))
        : [];
      const [start, end] = [
        countBefore(order, from),
        to === undefined ? order.length : countBefore(order, `${to}\0`),
      ];
      const sorts = descending
        ? order.slice(Math.max(start, end - limit), end).reverse()
        : order.slice(start, Math.min(end, start + limit));
      return Promise.resolve(sorts.flatMap((sort) => get({ partition, sort }) ?? []));
    },
    due(by) {
      const keys = [...dueRows].map(({ partition, sort, due = Infinity }) => ({ partition, sort, due }));
      return Promise.resolve(keys.filter(({ due }) => due <= by).sort((a, b) => a.due - b.due));
    },
    earliestDue: () =>
      [...dueRows].reduce((earliest, { due = Infinity }) => Math.min(earliest, due), Infinity),
  };
}

/** A binary search, in the order of UTF-8 bytes. */
function countBefore(order: readonly string[], sort: string): number {
  const bytes = Buffer.from(sort);
  let [low, high] = [0, order.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Buffer.from(order[middle] ?? '').compare(bytes) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
