/** What would change if a release became current. It changes nothing. */
import pMap from 'p-map';
import { isSameJson } from '../../core/base/json.ts';
import { allTasks, taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn, matchOf } from '../../core/graph/renames.ts';
import { defaultSettings } from '../../core/graph/settings.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import { projectNamed, settingsOfAll } from '../../core/releases/projects.ts';
import { DEFAULT_PROJECT, type Release } from '../../core/releases/release.ts';
import type { DagCode } from '../../core/run/pins.ts';
import { deployed, type DagState } from '../../core/schedule/dag-state.ts';
import { scheduleText } from '../../engine/queries/dag-view.ts';
import { comingIntervals } from '../../core/schedule/schedule.ts';
import { dateOf } from '../../core/time/timeline.ts';
import { otherReleases, requireRoomBeside } from '../../engine/commands/releases.ts';
import type { Reader } from '../../engine/context/engine.ts';
import { intervalView } from '../../engine/reads/labels.ts';
import { allDags } from '../../engine/records/dags.ts';
import { loadRelease, readProjects } from '../../engine/records/releases.ts';
import { loadGraph } from '../../engine/records/specs.ts';
import type { DagChange, ReleasePlan } from '../../replies/releases.ts';
import { formatMistake, mergeAlike, type Mistake } from '../../runner/inspect/inspection.ts';
import { mistakesAmong } from '../../runner/project/project.ts';
import type { WaitMistake } from '../../runner/project/wait-mistakes.ts';

const READ_AT_ONCE = { concurrency: 32 };
const TASKS_LISTED = 20;
const INTERVALS_SHOWN = 3;
const WAITS_LISTED = 100;

type Specs = Map<string, DagSpec>;

export interface Planned {
  plan: ReleasePlan;
  release: Release;
  specs: DagSpec[];
  /** What the release's own DAGs would find wrong with each other, or with those of other projects. */
  mistakes: Mistake[];
}

export async function planSwitch(reader: Reader, id: string): Promise<Planned> {
  const { table, blobs } = reader;
  const [release, all, states] = await Promise.all([
    loadRelease(blobs, id),
    readProjects(table),
    allDags(table),
  ]);
  const { project } = release;
  const others = await otherReleases(blobs, all, project);
  requireRoomBeside(release, others);
  const current = projectNamed(all, project)?.release ?? null;
  const before = current === null ? undefined : await loadRelease(blobs, current);
  const standing = states.filter((state) => !state.absent && (state.project ?? DEFAULT_PROJECT) === project);

  const graphsOf = async (dags: readonly { id: string; spec: string }[]): Promise<Map<string, Graph>> =>
    new Map(
      await pMap(dags, async (dag) => [dag.id, await loadGraph(blobs, dag.spec)] as const, READ_AT_ONCE),
    );
  const [old, next] = [await graphsOf(before?.dags ?? standing), await graphsOf(release.dags)];
  const elsewhere = await graphsOf(others.flatMap(({ dags }) => dags));
  const mistakesWith = (own: Map<string, Graph>, from: Release | undefined): WaitMistake[] => {
    const specs: Specs = new Map([...elsewhere, ...own].map(([dag, { spec }]) => [dag, spec]));
    return mistakesAmong(
      specs,
      settingsOfAll(
        reader.settings,
        [from, ...others].map((one) => one?.settings ?? defaultSettings),
      ),
    );
  };
  const known = new Set(mistakesWith(old, before).map(formatMistake));
  const found = mistakesWith(next, release);

  const [statesById, bundles] = [
    new Map(states.map((one) => [one.id, one])),
    new Map(before?.dags.map((one) => [one.id, one.bundle])),
  ];
  const changed = release.dags.flatMap(({ id: dag, bundle }): DagChange[] => {
    const [from, to] = [old.get(dag), next.get(dag)];
    if (!to || (from?.hash === to.hash && bundles.get(dag) === bundle)) return [];
    const schedule = scheduleChange(
      statesById.get(dag),
      from,
      { release: id, graph: to },
      reader.clock.now(),
    );
    return [{ dag, change: from ? 'changed' : 'added', ...taskChanges(from, to), schedule }];
  });
  const removed = [...old.keys()].filter((dag) => !next.has(dag));
  const plan: ReleasePlan = {
    project,
    release: id,
    replaces: current,
    dags: [...changed, ...removed.map((dag) => ({ dag, change: 'removed' as const }))],
    brokenWaits: found
      .filter((mistake) => !known.has(formatMistake(mistake)))
      .slice(0, WAITS_LISTED)
      .map(({ dag, task, message }) => ({ dag, task, message })),
  };
  const files = new Map(release.dags.map(({ id: dag, sources }) => [dag, sources?.[0]]));
  const own = found.filter(({ dag }) => next.has(dag)).map((one) => ({ ...one, file: files.get(one.dag) }));
  return { plan, release, specs: [...next.values()].map(({ spec }) => spec), mistakes: mergeAlike(own) };
}

function taskChanges(from: Graph | undefined, to: Graph): Pick<DagChange, 'added' | 'removed' | 'renamed'> {
  const some = (ids: string[]): DagChange['added'] =>
    ids.length > 0 ? { count: ids.length, tasks: ids.slice(0, TASKS_LISTED) } : undefined;
  const idsIn = (graph: Graph, matches: (task: number) => boolean): string[] =>
    allTasks(graph)
      .filter(matches)
      .map((task) => taskAt(graph, task).id);
  if (!from) return { added: some(idsIn(to, () => true)) };
  const renamed = from.spec.tasks.flatMap(({ id }) =>
    idIn(to, id, from) === id ? [] : `${id} → ${idIn(to, id, from)}`,
  );
  return {
    added: some(idsIn(to, (task) => matchOf(to, from)[task] === undefined)),
    removed: some(idsIn(from, (task) => matchOf(from, to)[task] === undefined)),
    renamed: some(renamed),
  };
}

/** The next intervals as they stand, and as they would. */
function scheduleChange(
  state: DagState | undefined,
  from: Graph | undefined,
  code: DagCode,
  now: number,
): DagChange['schedule'] {
  function outlook(known: DagState, graph: Graph): NonNullable<DagChange['schedule']>['to'] {
    const next = [];
    for (const interval of comingIntervals(known, graph.spec, now)) {
      next.push({ date: dateOf(interval, graph.spec.datedBy), interval: intervalView(interval) });
      if (next.length === INTERVALS_SHOWN) break;
    }
    return { schedule: scheduleText(graph.spec), timezone: graph.spec.timezone, next };
  }
  const was = state && from ? outlook(state, from) : null;
  const to = outlook(deployed(state, code, now), code.graph);
  return isSameJson(was, to) || (!was && to.schedule === null) ? undefined : { from: was, to };
}
