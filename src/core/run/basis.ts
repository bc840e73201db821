/** What a run stores of its results' versions, and of what they were made from (G12). `versions.ts` keeps it up to date. */
import type { Graph } from '../graph/graph.ts';
import { matchOf } from '../graph/renames.ts';
import type { Phase } from './phase.ts';

type ByTask<Value> = Record<number, Value>;

/** The versions of some runs of one DAG, by their ids, or of some dates of a dataset. Both ends of a range are included. */
export type VersionRanges = [first: string, last: string, version: number][];

/** The versions of a task's inputs outside its run, by their source. */
export type Seen = Record<string, VersionRanges>;

/**
 * A run has none until one of its results is replaced. Until then each result is its task's first version, and was made
 * from its parents' first, so a run that is never repaired stores nothing for that.
 */
export interface Revisions {
  /** For each task, the version of its latest result, or 0 if it has never had one. A failure is no result. */
  versions: number[];
  /** The version of the run as a whole. */
  whole: number;
  /** The tasks whose latest result is a skip. */
  skipped: ByTask<true>;
  /** The tasks that began before their input `by` got its version. One that is `redoing` has begun anew since. */
  outdated: ByTask<{ by: number; redoing?: boolean }>;
  /** The parents that a task did not wait for. Their coming results are not what it was made from. */
  early: ByTask<number[]>;
  /** The mapped tasks that run again for only some items. The others still stand on the older inputs. */
  inPart: ByTask<true>;
  /** The tasks that a refresh has opened and that have yet to begin or only watch, each with the phase that it had. */
  refreshing: ByTask<Phase>;
}

export interface Basis {
  fingerprints: ByTask<string>;
  /** What a task's latest result was made from, and what its latest try has started from since. */
  madeFrom: ByTask<Seen>;
  startedFrom: ByTask<Seen>;
  /** The tasks other than its children that have read a task's output. */
  readBy: ByTask<number[]>;
}

export interface HasVersions {
  revisions?: Revisions;
  basis?: Basis;
  /** The tasks that another run may wait for, with `WHOLE_RUN` if it may wait for them all. Each request sets it anew. */
  awaited?: number[];
}

export const WHOLE_RUN = -1;

export function basisOf(run: HasVersions): Basis {
  return (run.basis ??= { fingerprints: {}, madeFrom: {}, startedFrom: {}, readBy: {} });
}

export function forgetTask(byTask: ByTask<unknown> | undefined, task: number): void {
  if (byTask) Reflect.deleteProperty(byTask, task);
}

/** Gives a draft its own copies, which it changes in place. */
export function copyVersions(run: HasVersions): void {
  const { revisions, basis } = run;
  if (basis) run.basis = copied(basis);
  if (revisions) run.revisions = copied(revisions);
}

function copied<Parts extends object>(parts: Parts): Parts {
  const copyOf = (part: unknown): unknown =>
    Array.isArray(part) ? part.slice() : typeof part === 'object' ? { ...part } : part;
  return Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, copyOf(part)])) as Parts;
}

export function versionsOnGraph({ revisions, basis }: HasVersions, from: Graph, to: Graph): HasVersions {
  const match = matchOf(from, to);
  const movedAll = (tasks: number[]): number[] => tasks.flatMap((task) => match[task] ?? []);
  const moved = <Value>(byTask: ByTask<Value>, change = (value: Value) => value): ByTask<Value> =>
    Object.fromEntries(
      Object.entries(byTask).flatMap(([task, value]) =>
        movedAll([Number(task)]).map((at) => [at, change(value)]),
      ),
    );
  return {
    revisions: revisions && {
      versions: matchOf(to, from).map((task) => revisions.versions[task ?? -1] ?? 0),
      whole: revisions.whole,
      skipped: moved(revisions.skipped),
      outdated: moved(revisions.outdated, (one) => ({ ...one, by: match[one.by] ?? -1 })),
      early: moved(revisions.early, movedAll),
      inPart: moved(revisions.inPart),
      refreshing: moved(revisions.refreshing),
    },
    basis: basis && {
      fingerprints: moved(basis.fingerprints),
      madeFrom: moved(basis.madeFrom),
      startedFrom: moved(basis.startedFrom),
      readBy: moved(basis.readBy, movedAll),
    },
  };
}
