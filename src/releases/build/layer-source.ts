import type { Settings } from '../../core/graph/settings.ts';
import type { ProjectDag } from '../../runner/project/project.ts';
import type { LayerShelf } from './layer-shelf.ts';

/** A project that has loaded with no mistake of its own. */
export interface CheckedProject {
  /** With its links resolved. */
  root: string;
  dags: ProjectDag[];
  settings: Settings;
  configFile?: string;
  /** The bundles that are the same on every machine, by their files. Each only describes a Python file. */
  portable: ReadonlyMap<string, { version: string; contents: string }>;
}

/** The platform of a stack's runners, which is always Linux with glibc. */
export interface Target {
  cpu: 'arm64' | 'x64';
}

/** All that layers of packages are made from. */
export interface LayerSource extends CheckedProject {
  target: Target;
  shelf: LayerShelf;
  /** The npm packages that task code needs, each with a folder from which it resolves. */
  packages: ReadonlyMap<string, string>;
}
