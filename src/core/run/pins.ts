/** Which release each task of a run is pinned to: that of the request which opened it (G9). */
import type { Graph } from '../graph/graph.ts';

/** A release, with its graph of one DAG. */
export interface DagCode {
  release: string;
  graph: Graph;
  /** The DAG's current code, if this is older. */
  newer?: DagCode;
}

/** The same, as a request stores it. */
export interface StoredCode {
  release: string;
  spec: string;
}

export interface HasPins {
  /** The releases of its tasks. With none, or with an empty one, a task is from before releases and takes the newest. */
  releases?: string[];
  /** If it has several: one character for each task, which counts along them from "0". */
  pins?: string;
}

const FIRST_PIN = '0'.charCodeAt(0);

export function releaseOf({ releases, pins }: HasPins, task: number): string | undefined {
  return releases?.[pins ? pins.charCodeAt(task) - FIRST_PIN : 0] || undefined;
}

/** Takes the release of each task. Those that no task has any more are forgotten. */
export function pinsOf(byTask: readonly (string | undefined)[]): HasPins {
  const indexes = new Map<string, number>();
  const codes = byTask.map((release = '') => {
    if (!indexes.has(release)) indexes.set(release, indexes.size);
    return String.fromCharCode(FIRST_PIN + (indexes.get(release) ?? 0));
  });
  return { releases: [...indexes.keys()], pins: indexes.size > 1 ? codes.join('') : undefined };
}
