/** What a run and a slice note of mapped tasks goes by their ids, and so must follow a rename. */
import { taskAt, type Graph } from '../graph/graph.ts';
import { matchOf } from '../graph/renames.ts';
import { mappedTaskId } from '../graph/slice-graph.ts';
import type { TaskSpec } from '../graph/spec.ts';
import type { Mapping, SliceReport } from './mapping.ts';
import type { Run } from './run.ts';

function renamesOf(
  from: Graph,
  to: Graph,
  nameOf: (task: TaskSpec) => string | undefined,
): (id: string) => string {
  const [before, after] = [new Set(from.spec.tasks.map(nameOf)), new Set(to.spec.tasks.map(nameOf))];
  const renames = new Map<string | undefined, string | undefined>();
  for (const [task, next] of matchOf(from, to).entries()) {
    const [was, is] = [nameOf(taskAt(from, task)), next === undefined ? next : nameOf(taskAt(to, next))];
    if (is === undefined || after.has(was) || before.has(is)) continue;
    renames.set(was, is);
    before.add(is);
    after.add(was);
  }
  return (id) => renames.get(id) ?? id;
}

/** Gives the id in `to` of a mapped task or group of `from`. */
export function mapRenames(from: Graph, to: Graph): (map: string) => string {
  return renamesOf(from, to, ({ map }) => map);
}

export function itemsOnGraph({ maps, slice }: Run, from: Graph, to: Graph): Pick<Run, 'maps' | 'slice'> {
  if (!maps && !slice) return {};
  const renamed = renamesOf(from, to, ({ id }) => mappedTaskId(id));
  const movedReport = (report: SliceReport): SliceReport => ({
    ...report,
    unfinished: report.unfinished.map(renamed),
    failing: report.failing.map(renamed),
  });
  const movedMapping = ({ walk, ...mapping }: Mapping): Mapping => ({
    ...mapping,
    failing: mapping.failing.map(renamed),
    orders: mapping.orders.map((order) => ({ ...order, task: renamed(order.task) })),
    walk: walk && {
      ...walk,
      waiting: walk.waiting.map(renamed),
      open: walk.open.map((open) => ({ ...open, report: open.report && movedReport(open.report) })),
    },
  });
  return {
    maps: maps && rekeyed(maps, mapRenames(from, to), movedMapping),
    slice: slice && {
      ...slice,
      outputs: rekeyed(slice.outputs, renamed, (same) => same),
      report: movedReport(slice.report),
    },
  };
}

/** A renamed entry replaces one that a removed task left under its new id. */
function rekeyed<T>(
  all: Record<string, T>,
  renamed: (id: string) => string,
  moved: (value: T) => T,
): Record<string, T> {
  const isRenamed = (id: string): number => Number(renamed(id) !== id);
  return Object.fromEntries(
    Object.entries(all)
      .sort(([a], [b]) => isRenamed(a) - isRenamed(b))
      .map(([id, value]) => [renamed(id), moved(value)]),
  );
}
