/** A release is a project's code at one moment. It never changes, and its id is the hash of this manifest. */
import { InputError } from '../base/errors.ts';
import type { Settings } from '../graph/settings.ts';

/** The project of a stack's own `dags`, of a state folder and of a simulation. */
export const DEFAULT_PROJECT = 'default';

/** A name is part of a path and of an IAM policy, so it has one spelling. */
export function projectName(typed: string): string {
  const name = typed.trim().toLowerCase();
  if (/^[a-z0-9][a-z0-9_-]{0,63}$/.test(name)) return name;
  throw new InputError(`"${typed}" cannot name a project. Use up to 64 letters, digits, "-" and "_".`);
}

/** A part of a release, stored under its own hash, so that releases share all that is the same in them. */
export interface Layer {
  /** What it holds, such as `bundles` or `node`. */
  kind: string;
  hash: string;
  /** Its size as it is stored, and the size of its files. */
  storedBytes: number;
  bytes: number;
  /** A folder of the release that this layer fills alone. A runner links it in one step. */
  folder?: string;
}

export interface ReleasedDag {
  id: string;
  /** The hash of its graph. */
  spec: string;
  /** The version of the bundle that holds it. */
  bundle: string;
  /** The files that the console may show, its own first. */
  sources?: string[];
}

export interface Release {
  project: string;
  /** Where it can run: a stack's platform, the folders of one machine, or a simulation. */
  target: Record<string, string>;
  dags: ReleasedDag[];
  /** The version of the config's bundle. */
  config?: string;
  settings?: Settings;
  layers: Layer[];
}

/** Who made a release current, when, and from what. */
export interface Provenance {
  at: number;
  who: string;
  /** The git commit, which ends in `-dirty` if the files differed from it. */
  commit?: string;
}
