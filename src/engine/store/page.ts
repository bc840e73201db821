import { InputError } from '../../core/base/errors.ts';
import type { Row, TableReader } from '../ports/table.ts';

export const PAGE_SIZES = { usual: 100, most: 500 } as const;

export interface PageQuery {
  /** The `next` of the page before. */
  cursor?: string;
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  /** Present if there is more. */
  next?: string;
}

export type Paging = PageQuery & { limit: number };

/** The parts of a cursor that a pattern captures. `of` names the reply that should have given it. */
export function readCursor(cursor: string, pattern: RegExp, of: string): string[] {
  const parts = pattern.exec(cursor)?.slice(1);
  if (!parts) throw new InputError(`"${cursor}" is not the cursor of ${of}.`);
  return parts;
}

/** A cursor that is one number, such as a position in a list. */
export function readNumberCursor(cursor: string, of: string): number {
  return Number(readCursor(cursor, /^(\d+)$/, of)[0]);
}

/** The first `limit` items. The cursor of the one after them leads to the next page. */
export async function pageOf<Item>(
  all: AsyncIterable<Item> | Iterable<Item>,
  limit: number,
  cursorOf: (item: Item) => string,
): Promise<Page<Item>> {
  const items: Item[] = [];
  for await (const item of all) {
    if (items.length === limit) return { items, next: cursorOf(item) };
    items.push(item);
  }
  return { items };
}

/** A page of a partition whose keys begin with a time, newest first. */
export async function newestRows(
  table: TableReader,
  partition: string,
  { cursor, limit }: Paging,
): Promise<Page<Row>> {
  const rows = await table.range({ partition, to: cursor, descending: true, limit: limit + 1 });
  return pageOf(rows, limit, (row) => row.sort);
}

/** Every page in turn. */
export async function* pagesOf<One extends { next?: string }>(
  read: (cursor?: string) => Promise<One>,
): AsyncGenerator<One> {
  for (let page = await read(); ; page = await read(page.next)) {
    yield page;
    if (page.next === undefined) return;
  }
}

/** The items of every page, up to a number. */
export async function itemsOf<Item>(
  read: (page: Paging) => Promise<Page<Item>>,
  most = Infinity,
): Promise<Item[]> {
  const items: Item[] = [];
  const pages = pagesOf((cursor) => read({ cursor, limit: Math.min(most - items.length, PAGE_SIZES.most) }));
  for await (const page of pages) if (items.push(...page.items) >= most) break;
  return items;
}

/** At three bytes a character, and escaped twice, a page still fits Lambda's reply of 6 MB. */
export const PAGE_CHARACTERS = 1_000_000;

/** As many items as fit one reply, and at least one. `next` leads to what follows them all. */
export function pageWithin<Item>(
  all: readonly Item[],
  cursorOf: (item: Item, at: number) => string,
  next?: string,
): Page<Item> {
  let characters = 0;
  for (const [at, item] of all.entries()) {
    characters += JSON.stringify(item).length;
    if (at > 0 && characters > PAGE_CHARACTERS) return { items: all.slice(0, at), next: cursorOf(item, at) };
  }
  return { items: [...all], next };
}

/** The first ids of a list that has no pages. A reply may hold three such lists. */
export function idsWithin(ids: Iterable<string>): string[] {
  const within: string[] = [];
  let characters = 0;
  for (const id of ids) {
    if ((characters += id.length) > PAGE_CHARACTERS / 2) break;
    within.push(id);
  }
  return within;
}
