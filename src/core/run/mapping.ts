/**
 * A mapped task is one task in its run's record, however long its list. Its items live in slices: runs of their own, each
 * for a stretch of the list. The run never writes a slice, nor a slice its run. Each reads what the other has stored.
 */
import type { Payload } from '../base/payload.ts';
import type { Ending } from '../graph/rules.ts';
import type { Trace } from '../task/task-record.ts';
import type { Phase } from './phase.ts';

export interface HasMaps {
  /** For each mapped task or group that has been given a list. */
  maps?: Record<string, Mapping>;
}

/** What a run stores for one mapped task or mapped group. */
export interface Mapping {
  /** Part of its slices' ids. It begins with the version of the run under which the mapping was made. */
  key: string;
  list?: ItemList;
  /** Why the list that it was last given is none. */
  listMistake?: string;
  /** The tasks that have an item which failed, was blocked or was cancelled. */
  failing: string[];
  /** For each task that is seen by item, the ways in which its items ended. */
  endings?: Record<string, Ending[]>;
  /** What requests have asked of the items. They stand until every slice has seen them. */
  orders: ItemOrder[];
  walk?: Walk;
}

export interface ItemList {
  payload: Payload;
  total: number;
  /** The version of the run under which the items were made. */
  since: number;
  /** How many items a slice holds. It stays with the list, so that no deploy moves an item to another slice. */
  sliceSize: number;
}

/** One visit to every slice in turn. Any change that concerns the items starts it again. */
export interface Walk {
  /** The version of the run under which it began. */
  version: number;
  /** When the first of the walks in a row began. */
  startedAt: number;
  /** All else that slices read from the run, so that a change is noticed. */
  basis?: string;
  /** The first slice that it has not reached. */
  next: number;
  open: OpenSlice[];
  /** The tasks with unfinished items in slices that it has passed, as those wait for something outside. */
  waiting: string[];
  /** When it looks at its open slices, in case a nudge was lost. */
  lookAt: number;
}

/** Room under `maxActiveTasks` is lent and returned by counters that only grow, so neither side can count any twice. */
export interface OpenSlice {
  index: number;
  /** The version of the run under which it was opened. The counters begin there. */
  opened: number;
  lent: number;
  report?: SliceReport;
}

/** What a slice stores for its run to read. */
export interface SliceReport {
  /** The walk that it has followed, and the opening that its counters are for. */
  walk: number;
  opened: number;
  /** The `lent` that it has seen, and how much of that it has given back. */
  lent: number;
  returned: number;
  /** How many more tries it could send out now. */
  wants: number;
  /** It has ready items that are not yet sent, for want of room or of a pool. */
  hasBacklog: boolean;
  /** It has anything left to do by itself. */
  isActive: boolean;
  /** In a group that has shadows: a try that is no shadow's still takes up room. */
  hasProduction?: boolean;
  /** The tasks that have an unfinished item in it, and those that have a failed one. */
  unfinished: string[];
  failing: string[];
}

/** What makes a run a slice. */
export interface Slice {
  /** The position in the list of its first item, and how many it has. */
  first: number;
  count: number;
  /** Its stretch of the list, and that list's `since`. */
  list?: Payload;
  since: number;
  /** The `generation` of its run. */
  generation?: number;
  /** For each task whose items have all ended, their outputs as one list, or why those cannot be had. */
  outputs: Record<string, (Payload & { trace?: Trace }) | { mistake: string }>;
  report: SliceReport;
}

/** The items of a mapped task that a request is meant for. By default that is all of them. */
export interface ItemScope {
  item?: number;
  only?: 'unfinished' | 'failed' | 'blocked' | 'undone';
}

export interface ItemOrder extends ItemScope {
  version: number;
  task: string;
  phase: Phase;
  /** The items that it runs again are pinned to this. With none, each keeps its own. */
  release?: string;
}

const ID_MARK = ':';

/** What the ids of all a run's slices begin with. No run of a user's has such an id. */
export function slicePrefix(run: string): string {
  return run + ID_MARK;
}

export function sliceRef(
  { dag, id }: { dag: string; id: string },
  { key }: Mapping,
  index: number,
): { dag: string; run: string } {
  return { dag, run: `${slicePrefix(id)}${key}${ID_MARK}${index}` };
}

export function sliceCount({ list }: Mapping): number {
  return list ? Math.ceil(list.total / list.sliceSize) : 0;
}

/** The slice that holds an item, and the item's position in it. */
export function placeOfItem({ sliceSize }: ItemList, item: number): { slice: number; at: number } {
  return { slice: Math.floor(item / sliceSize), at: item % sliceSize };
}

/** What a slice's id says. For the id of any other run it is undefined. */
export function readSliceId(id: string): { run: string; key: string; index: number } | undefined {
  const [run = id, key, index] = id.split(ID_MARK);
  return key === undefined ? undefined : { run, key, index: Number(index) };
}

/** The id of the run that users know: a slice's run, or else the same. */
export function ownerOf(id: string): string {
  return readSliceId(id)?.run ?? id;
}

export function mappingOf({ maps }: HasMaps, map: string | undefined): Mapping | undefined {
  return map !== undefined && maps && Object.hasOwn(maps, map) ? maps[map] : undefined;
}

export function setMapping(run: HasMaps, map: string, mapping: Mapping): void {
  run.maps = { ...run.maps, [map]: mapping };
}

export function dropMapping(run: HasMaps, map: string): void {
  const others = Object.entries(run.maps ?? {}).filter(([id]) => id !== map);
  run.maps = others.length > 0 ? Object.fromEntries(others) : undefined;
}

/** The slices that are open stay so, and keep their room. */
export function withNewWalk(mapping: Mapping, version: number, now: number): Mapping {
  const { open = [], startedAt = now } = mapping.walk ?? {};
  return { ...mapping, walk: { version, startedAt, next: 0, open, waiting: [], lookAt: now } };
}

/** An order for all the items makes the earlier ones for that task needless. */
export function withOrder(mapping: Mapping, order: ItemOrder, now: number): Mapping {
  const isForAll = order.item === undefined && order.only === undefined;
  const orders = [...mapping.orders.filter(({ task }) => !isForAll || task !== order.task), order];
  return withNewWalk({ ...mapping, orders }, order.version, now);
}

/** Whether some of a run's items have yet to end, or to be stopped. */
export function isWalking({ maps = {} }: HasMaps): boolean {
  return Object.values(maps).some(({ walk }) => walk !== undefined);
}

/** The room that a slice holds, as far as its run knows. */
function roomHeldBy({ lent, report }: OpenSlice): number {
  return lent - (report?.returned ?? 0);
}

export function roomLentBy({ walk }: Mapping): number {
  return walk?.open.reduce((sum, slice) => sum + roomHeldBy(slice), 0) ?? 0;
}
