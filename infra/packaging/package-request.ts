/** What the construct and the packaging process say to each other. */
import type { ReleaseAsset } from '../../src/aws/deploy/take-release.ts';
import type { Settings } from '../../src/core/graph/settings.ts';
import type { Needs } from '../../src/releases/stack/provisions.ts';

export const programs = ['scheduler', 'runner', 'api', 'deployer', 'scaler', 'spot'] as const;
export type Program = (typeof programs)[number];

export interface PackageRequest {
  root?: string;
  dags?: string;
  otherDags: readonly string[];
  packages: readonly string[];
  cpu: 'arm64' | 'x64';
  /** An empty folder to build in. */
  into: string;
}

export interface Packages extends Needs {
  folders: Record<Program, string>;
  settings: Settings;
  /** Of the stack's own DAGs, if it has any. `archives` has the file of each layer, by its hash. */
  release?: ReleaseAsset;
  /** `containers/fetch-package.ts`, bundled into one argument of a command. */
  fetchScript: string;
}

export type PackageReply = Packages | { refusal: string };
