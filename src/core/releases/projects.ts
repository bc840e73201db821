/** Which release of each project is current. One record holds them all, so one write both checks for a clash and switches. */
import type { Settings } from '../graph/settings.ts';
import type { Provenance, Release } from './release.ts';

/** How many times in a row a project can be rolled back without naming a release. */
const EARLIER_KEPT = 20;

/** The part of a config that a push changes. The rest is the stack's. */
export type ProjectSettings = Pick<Settings, 'pools' | 'connections' | 'datasets' | 'on'>;

export interface ProjectState extends ProjectSettings {
  name: string;
  release: string;
  /** The releases that were current before it, the latest first. */
  earlier: string[];
  /** The version of the record under which it became current. */
  version: number;
  provenance: Provenance;
  /** The records of its DAGs name it. */
  isFollowed?: boolean;
}

export interface Projects {
  projects: ProjectState[];
}

export function projectNamed(all: Projects | undefined, name: string): ProjectState | undefined {
  return all?.projects.find((project) => project.name === name);
}

export interface Switch extends Pick<ProjectState, 'release' | 'version' | 'provenance'> {
  /** It goes back one release, so a second such switch goes further back. */
  stepsBack?: boolean;
}

export function withCurrent(
  all: Projects | undefined,
  { project: name, settings }: Release,
  { stepsBack, ...current }: Switch,
): Projects {
  const before = projectNamed(all, name);
  const earlier = before ? [...(stepsBack ? [] : [before.release]), ...before.earlier] : [];
  const { pools = {}, connections = {}, datasets, on = [] } = settings ?? {};
  const project = {
    ...{ name, ...current, pools, connections, datasets, on },
    earlier: earlier.filter((one) => one !== current.release).slice(0, EARLIER_KEPT),
  };
  return { projects: [...(all?.projects.filter((one) => one !== before) ?? []), project] };
}

/** A DAG's id, a pool and a connection each belong to one project. */
export function clashesOf(release: Release, others: readonly Release[]): string[] {
  const namesIn = ({ dags, settings }: Release): string[] => [
    ...dags.map(({ id }) => `The DAG "${id}"`),
    ...Object.keys(settings?.pools ?? {}).map((name) => `The pool "${name}"`),
    ...Object.keys(settings?.connections ?? {}).map((name) => `The connection "${name}"`),
  ];
  const own = new Set(namesIn(release));
  return others.flatMap((other) =>
    namesIn(other)
      .filter((name) => own.has(name))
      .map(
        (name) => `${name} belongs to the project "${other.project}". Rename it, or take it out there first.`,
      ),
  );
}

/** The settings of a stack, with what its projects add to them. */
export function settingsOfAll(stack: Settings, projects: readonly ProjectSettings[]): Settings {
  return {
    ...stack,
    pools: Object.fromEntries(projects.flatMap(({ pools }) => Object.entries(pools))),
    connections: Object.fromEntries(projects.flatMap(({ connections }) => Object.entries(connections))),
    datasets: Object.fromEntries(projects.flatMap(({ datasets = {} }) => Object.entries(datasets))),
    on: [...new Set(projects.flatMap(({ on }) => on))],
  };
}
