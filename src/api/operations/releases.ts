import { InputError } from '../../core/base/errors.ts';
import { projectName } from '../../core/releases/release.ts';
import type { SwitchOptions } from '../../engine/commands/releases.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { compareReleases } from '../../engine/queries/release-diff.ts';
import { listReleases } from '../../engine/queries/releases.ts';
import type { NoteOption } from '../../engine/records/audit.ts';
import { readProjects } from '../../engine/records/releases.ts';
import { PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { PushTarget, ReleaseDiff, ReleasePlan, ReleaseView, Upload } from '../../replies/releases.ts';
import type { ProjectFiles } from '../project-files.ts';

/** One request asks about this many parts at most, so that it is answered in time. */
export const PARTS_AT_ONCE = 500;

/** One object of a release. Its place in the bucket follows from its hash. */
export interface Part {
  kind: 'manifest' | 'graph' | 'layer';
  sha256: string;
  bytes: number;
}

interface Change extends NoteOption {
  project: string;
  /** Only say what would change. */
  dryRun?: boolean;
}

type Push = Change & Pick<SwitchOptions, 'replaces' | 'commit'> & { release: string };
type Rollback = Change & { release?: string; replaces?: string };

/** What only a deployed stack can do. */
export interface StackReleases {
  target: Omit<PushTarget, 'projects'>;
  findUploads(parts: readonly Part[]): Promise<Upload[]>;
  push(engine: Engine, request: Push): Promise<ReleasePlan>;
  rollback(engine: Engine, request: Rollback): Promise<ReleasePlan>;
  /** A DAG's sources in a release. */
  filesOf(dag: string, release: string | undefined): Promise<ProjectFiles>;
}

export interface ReleaseOperations {
  listReleases: (query: PageQuery & { project?: string }) => Promise<Page<ReleaseView>>;
  compareReleases: (query: { from: string; to?: string }) => Promise<ReleaseDiff>;
  getTarget: (query: object) => Promise<PushTarget>;
  findUploads: (request: { project: string; parts: Part[] }) => Promise<{ uploads: Upload[] }>;
  push: (request: Push) => Promise<ReleasePlan>;
  rollback: (request: Rollback) => Promise<ReleasePlan>;
}

export function releaseOperations(engine: Engine, releases: StackReleases | undefined): ReleaseOperations {
  function stack(): StackReleases {
    if (releases) return releases;
    throw new InputError(
      "On this machine the project's files are always the current release, so there is nothing to push to or roll back. Give --url the URL of a deployed stack.",
    );
  }
  const named = <Request extends { project: string }>(request: Request): Request => ({
    ...request,
    project: projectName(request.project),
  });
  return {
    listReleases: async ({ cursor, project, limit = PAGE_SIZES.usual }) =>
      listReleases(engine, {
        cursor,
        limit,
        project: project === undefined ? project : projectName(project),
      }),
    compareReleases: (query) => compareReleases(engine, query),
    getTarget: async () => ({
      ...stack().target,
      projects: (await readProjects(engine.table))?.projects.map(({ name }) => name) ?? [],
    }),
    findUploads: async ({ parts }) => ({ uploads: await stack().findUploads(parts) }),
    push: async (request) => stack().push(engine, named(request)),
    rollback: async (request) => stack().rollback(engine, named(request)),
  };
}
