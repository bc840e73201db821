/** What would change if a release became current. It changes nothing. */
import { isSameJson } from '../../core/base/json.ts';
import type { Graph } from '../../core/graph/graph.ts';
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
import { dagChanges, graphsOf } from '../../engine/queries/release-diff.ts';
import { intervalView } from '../../engine/reads/labels.ts';
import { allDags } from '../../engine/records/dags.ts';
import { loadRelease, readProjects } from '../../engine/records/releases.ts';
import type { DagChange, ReleasePlan } from '../../replies/releases.ts';
import { formatMistake, mergeAlike, type Mistake } from '../../runner/inspect/inspection.ts';
import { mistakesAmong } from '../../runner/project/project.ts';
import type { WaitMistake } from '../../runner/project/wait-mistakes.ts';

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

  const [old, next] = [await graphsOf(blobs, before?.dags ?? standing), await graphsOf(blobs, release.dags)];
  const elsewhere = await graphsOf(
    blobs,
    others.flatMap((other) => other.dags),
  );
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

  const statesById = new Map(states.map((one) => [one.id, one]));
  const dags = dagChanges(
    { dags: before?.dags ?? [], graphs: old },
    { dags: release.dags, graphs: next },
    (from, to) =>
      scheduleChange(statesById.get(to.spec.id), from, { release: id, graph: to }, reader.clock.now()),
  );
  const plan: ReleasePlan = {
    project,
    release: id,
    replaces: current,
    dags,
    brokenWaits: found
      .filter((mistake) => !known.has(formatMistake(mistake)))
      .slice(0, WAITS_LISTED)
      .map(({ dag, task, message }) => ({ dag, task, message })),
  };
  const files = new Map(release.dags.map(({ id: dag, sources }) => [dag, sources?.[0]]));
  const own = found.filter(({ dag }) => next.has(dag)).map((one) => ({ ...one, file: files.get(one.dag) }));
  return { plan, release, specs: [...next.values()].map(({ spec }) => spec), mistakes: mergeAlike(own) };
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
