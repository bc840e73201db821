/** How much of a backfill can really run at once, and so how long it will take. */
import { backgroundShare } from '../base/background-share.ts';
import { taskAt, type Graph } from '../graph/graph.ts';
import { poolNamed, type Settings } from '../graph/settings.ts';

export interface BackfillLoad {
  graph: Graph;
  /** How often each task runs. */
  instances: ReadonlyMap<number, number>;
  /** Intervals with something to run. */
  runs: number;
  maxRuns: number;
  /** The slots that backfills may fill where a task runs, by whether that is the worker pool. */
  slots: (onWorkers: boolean) => number;
  settings: Settings;
}

/** Something that the backfill's tasks share: how much of it there is, and how much each takes. */
interface Resource {
  name: string;
  size: number;
  per?: number;
  takes: Map<number, number>;
}

function resourcesOf({ graph, instances, slots, settings }: BackfillLoad): Resource[] {
  const resources = new Map<string, Resource>();
  const use = (task: number, amount: number, { name, size, per }: Omit<Resource, 'takes'>): void => {
    const resource = resources.get(name) ?? { name, size, per, takes: new Map<number, number>() };
    resources.set(name, resource);
    resource.takes.set(task, amount);
  };
  for (const task of instances.keys()) {
    const { id, onWorkers = false, waiting, dependsOnPast, pools = {} } = taskAt(graph, task);
    const apart = onWorkers && slots(true) !== slots(false);
    if (!waiting)
      use(task, 1, {
        name: apart ? "the workers' slots" : 'the slots that backfills may fill',
        size: slots(onWorkers),
      });
    if (dependsOnPast) use(task, 1, { name: `dependsOnPast of ${id}`, size: 1 });
    for (const [name, amount] of Object.entries(pools)) {
      const { size = Infinity, per } = poolNamed(settings.pools, name) ?? {};
      use(task, amount, {
        name: `the pool "${name}"`,
        size: Math.max(backgroundShare(size, settings.backfillShare), amount),
        per,
      });
    }
  }
  return [...resources.values()];
}

export interface AtOnce {
  runs: number;
  /** What lets fewer tasks than that run at once, tightest first. */
  limits: { what: string; tasks: number; per?: number }[];
}

export function atOnce(load: BackfillLoad): AtOnce {
  const runs = Math.min(load.runs, load.maxRuns);
  const limits = resourcesOf(load)
    .map(({ name, size, per, takes }) => {
      const tasks = Math.floor(size / [...takes.values()].reduce((least, amount) => Math.min(least, amount)));
      return {
        what: name,
        tasks,
        per,
        binds: tasks < runs * Math.min(takes.size, load.graph.spec.maxActiveTasks),
      };
    })
    .filter(({ binds }) => binds);
  return {
    runs,
    limits: limits.map(({ what, tasks, per }) => ({ what, tasks, per })).sort((a, b) => a.tasks - b.tasks),
  };
}

/** The time that its runs' critical paths take, `maxRuns` at once, or that its scarcest resource takes, if that is longer. */
export function estimateDuration(load: BackfillLoad, durationOf: (task: number) => number): number {
  const { graph, instances, runs, maxRuns } = load;
  const ends: number[] = [];
  for (const [task, { after }] of graph.spec.tasks.entries()) {
    const start = after.reduce((latest, parent) => Math.max(latest, ends[parent] ?? 0), 0);
    ends.push(start + (instances.has(task) ? durationOf(task) : 0));
  }
  const path = ends.reduce((longest, end) => Math.max(longest, end), 0);
  const needs = resourcesOf(load).map(({ size, per, takes }) =>
    [...takes].reduce(
      (sum, [task, amount]) => sum + ((instances.get(task) ?? 0) * amount * (per ?? durationOf(task))) / size,
      per ? -per : 0,
    ),
  );
  return Math.round(
    needs.reduce((longest, need) => Math.max(longest, need), path * Math.ceil(runs / maxRuns)),
  );
}
