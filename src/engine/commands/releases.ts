/** Makes a stored release the current one of its project. A push, a deploy and a rollback all end here. */
import pMap from 'p-map';
import { ChangedError, InputError, NotFoundError } from '../../core/base/errors.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import { clashesOf, projectNamed, withCurrent, type Projects } from '../../core/releases/projects.ts';
import { DEFAULT_PROJECT, type Release } from '../../core/releases/release.ts';
import type { Engine } from '../context/engine.ts';
import { nextVersion, write } from '../context/write.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { reviveRelease } from '../effects/keep-release.ts';
import type { BlobReader } from '../ports/blobs.ts';
import { findRelease, unknownProject } from '../queries/releases.ts';
import type { NoteOption } from '../records/audit.ts';
import { loadRelease, projectRecords, PROJECTS, readProjects } from '../records/releases.ts';
import { loadGraph, saveDefaultConf } from '../records/specs.ts';
import { stepProjects } from '../steps/step-projects.ts';
import { NO_DAG } from '../store/keys.ts';

const READ_AT_ONCE = 16;

export interface SwitchOptions extends NoteOption {
  /** As the audit log names it. */
  action: 'deploy' | 'push' | 'rollback';
  /** The release that the caller saw as current, or null for none. If another is by now, the switch is refused. */
  replaces?: string | null;
  commit?: string;
  stepsBack?: boolean;
}

/** The current releases of all projects but one. */
export function otherReleases(blobs: BlobReader, all: Projects | undefined, own: string): Promise<Release[]> {
  const others = all?.projects.filter(({ name }) => name !== own) ?? [];
  return pMap(others, ({ release }) => loadRelease(blobs, release), { concurrency: READ_AT_ONCE });
}

export function requireRoomBeside(release: Release, others: readonly Release[]): void {
  const clashes = clashesOf(release, others);
  if (clashes.length > 0) throw new InputError(clashes.slice(0, 20).join('\n'));
  const dags = [release, ...others].reduce((sum, one) => sum + one.dags.length, 0);
  enforceLimit(dags, limits.dags, 'DAGs', 'Split them between stacks.');
  enforceLimit(others.length + 1, limits.projects, 'projects', 'Split them between stacks.');
}

/** The switch is one write. If the caller dies after it, the record is due, and a scheduler has the DAGs follow. */
export async function makeCurrent(engine: Engine, id: string, options: SwitchOptions): Promise<void> {
  const { blobs, clock, actor } = engine;
  const { action, replaces, commit, stepsBack } = options;
  const note = noteOf(engine, options);
  const release = await loadRelease(blobs, id);
  const { project } = release;
  await pMap(release.dags, async ({ spec }) => saveDefaultConf(blobs, await loadGraph(blobs, spec)), {
    concurrency: READ_AT_ONCE,
  });
  const provenance = { at: clock.now(), who: actor, commit };
  await write(engine, projectRecords, PROJECTS, async (stored, lostRace) => {
    const { release: current = null } = projectNamed(stored?.value, project) ?? {};
    if (replaces !== undefined && replaces !== current && id !== current)
      throw new ChangedError(
        `Somebody made ${current ?? 'no release'} current in the project "${project}" meanwhile. Nothing was changed: look at "millrace releases", and then ask again.`,
      );
    requireRoomBeside(release, await otherReleases(blobs, stored?.value, project));
    const value = withCurrent(stored?.value, release, {
      release: id,
      version: nextVersion(stored),
      provenance,
      stepsBack,
    });
    const body = projectRecords.encode(value);
    enforceLimit(
      Buffer.byteLength(body),
      limits.recordBytes / 2,
      'bytes of pools and connections',
      'Keep large settings in a secret or a file.',
    );
    if (!lostRace)
      await audit(engine, NO_DAG, {
        action,
        note,
        details: { project, release: id, replaces: current, commit },
      });
    return { value, body, due: clock.now() };
  });
  await stepProjects(engine);
}

export interface RollbackOptions extends NoteOption {
  /** Default: `default`. */
  project?: string;
  /** Its id, or the start of that. Default: the one that was current before. */
  release?: string;
  /** The release that the caller saw as current. If another is by now, the rollback is refused. */
  replaces?: string;
}

/** The release that a rollback would make current, and the one that it would replace. */
export async function findRollback(
  engine: Engine,
  { project: name = DEFAULT_PROJECT, release, replaces }: RollbackOptions,
): Promise<{ id: string; replaces: string }> {
  const all = await readProjects(engine.table);
  const project = projectNamed(all, name);
  if (!project) throw unknownProject(name, all);
  const typed = release ?? project.earlier[0];
  if (typed === undefined)
    throw new InputError(`The project "${name}" has no earlier release to go back to.`);
  const { release: id, project: own } = await findRelease(engine, typed);
  if (own !== name)
    throw new InputError(`The release ${id} is of the project "${own}". Add --project ${own}.`);
  return { id, replaces: replaces ?? project.release };
}

export async function rollBack(
  engine: Engine,
  { id, replaces }: { id: string; replaces: string },
  options: RollbackOptions,
): Promise<void> {
  if (!(await reviveRelease(engine, id))) throw new NotFoundError(`The release ${id} has just expired.`);
  await makeCurrent(engine, id, { action: 'rollback', replaces, note: options.note, stepsBack: true });
}
