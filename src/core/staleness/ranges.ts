/** Many versions in little room: neighbours mostly share theirs. */
import { itemAt } from '../base/item-at.ts';
import type { VersionRanges } from '../run/basis.ts';
import { dayAfter, type Dates } from '../waits/coverage.ts';

/** The entries are in order, and leave out no id in between. */
export function rangesOf(entries: Iterable<{ id: string; version: number }>): VersionRanges {
  const ranges: VersionRanges = [];
  for (const { id, version } of entries) {
    const last = ranges.at(-1);
    if (last?.[2] === version) last[1] = id;
    else ranges.push([id, id, version]);
  }
  return ranges;
}

export function versionIn(ranges: VersionRanges, id: string): number | undefined {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (itemAt(ranges, middle)[1] < id) low = middle + 1;
    else high = middle;
  }
  const [first, , version] = ranges[low] ?? [];
  return first !== undefined && first <= id ? version : undefined;
}

/** The versions of an external dataset's dates, once some of them have been touched again. */
export function withTouch(ranges: VersionRanges, { first, last }: Dates): VersionRanges {
  const edges = [first, dayAfter(last), ...ranges.flatMap(([from, to]) => [from, dayAfter(to)])];
  const starts = [...new Set(edges)].sort();
  const touched: VersionRanges = [];
  for (const [at, from] of starts.slice(0, -1).entries()) {
    const to = dayAfter(itemAt(starts, at + 1), -1);
    const version = (versionIn(ranges, from) ?? 0) + Number(first <= from && from <= last);
    const before = touched.at(-1);
    if (before?.[2] === version) before[1] = to;
    else touched.push([from, to, version]);
  }
  return touched.filter(([, , version]) => version > 0);
}
