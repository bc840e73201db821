import type { ReleaseView } from '../../replies/releases.ts';
import { InputError, NotFoundError } from '../../core/base/errors.ts';
import { suggest } from '../../core/base/words.ts';
import { projectNamed, type Projects } from '../../core/releases/projects.ts';
import { DEFAULT_PROJECT } from '../../core/releases/release.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Reader } from '../context/engine.ts';
import { allReleases, readProjects } from '../records/releases.ts';
import { pageOf, type Page, type Paging } from '../store/page.ts';

export function unknownProject(name: string, all: Projects | undefined): NotFoundError {
  return new NotFoundError(
    `There is no project "${name}". ${suggest(name, all?.projects.map((one) => one.name) ?? [])}`,
  );
}

/** Newest first, by when each was first current. */
export async function listReleases(
  { table }: Reader,
  { cursor, limit, project }: Paging & { project?: string },
): Promise<Page<ReleaseView>> {
  const [all, records] = await Promise.all([readProjects(table), allReleases(table)]);
  if (project !== undefined && project !== DEFAULT_PROJECT && !projectNamed(all, project))
    throw unknownProject(project, all);
  const views = records.flatMap(([release, { value }]) => {
    if (!value.provenance || value.expired || value.project !== (project ?? value.project)) return [];
    const { at, who, commit = null } = value.provenance;
    const current = projectNamed(all, value.project)?.release === release;
    return { release, project: value.project, current, at: isoOf(at), who, commit };
  });
  const positionOfView = ({ at, release }: ReleaseView): string => `${at}#${release}`;
  views.sort((a, b) => (positionOfView(a) < positionOfView(b) ? 1 : -1));
  // On one machine there is no push: the release that was last made from the files is the current one.
  if (!all && views[0]) views[0].current = true;
  return pageOf(
    views.filter((view) => !cursor || positionOfView(view) <= cursor),
    limit,
    positionOfView,
  );
}

/** By its id, or the start of that. */
export async function findRelease(reader: Reader, typed: string): Promise<ReleaseView> {
  const start = typed.trim().toLowerCase();
  const { items } = await listReleases(reader, { limit: Infinity });
  const [found, ...others] = items.filter(({ release }) => release.startsWith(start));
  if (!found || !start)
    throw new NotFoundError(`There is no release "${start}". "millrace releases" lists them.`);
  if (others.length > 0) throw new InputError(`Several releases begin with "${start}". Give more of its id.`);
  return found;
}

export async function findCurrent(reader: Reader, project: string): Promise<ReleaseView> {
  const found = (await listReleases(reader, { project, limit: Infinity })).items.find(
    ({ current }) => current,
  );
  if (!found) throw new NotFoundError(`The project "${project}" has no current release.`);
  return found;
}
