import type { StackChecks } from '../../core/base/check.ts';
import { NotFoundError } from '../../core/base/errors.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { findRelease } from '../../engine/queries/releases.ts';
import { PAGE_SIZES, pageOf, readNumberCursor, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { FileMistake } from '../../replies/dags.ts';
import type { DagSource, OfDag } from '../dag-source.ts';
import { readSource, shownMistake, type ProjectFiles, type SourceView } from '../project-files.ts';
import type { Role } from '../roles.ts';
import type { StackReleases } from './releases.ts';

/** What a server knows beyond the engine's records. */
export interface Surroundings {
  role: Role;
  mayPush?: boolean;
  files: ProjectFiles;
  /** Only a deployed stack has them. */
  checks?: StackChecks;
  releases?: StackReleases;
}

export interface ServerOperations {
  /** `mayPush` is false where there is no stack to push to. */
  getCaller: (query: object) => Promise<{ name: string; role: Role; mayPush: boolean }>;
  listMistakes: (query: PageQuery) => Promise<Page<FileMistake>>;
  getCode: (query: OfDag & { file?: string; release?: string }) => Promise<SourceView>;
}

export function serverOperations(
  engine: Engine,
  dags: DagSource,
  { role, mayPush = false, files, releases }: Surroundings,
): ServerOperations {
  return {
    getCaller: () =>
      Promise.resolve({ name: engine.actor, role, mayPush: mayPush && releases !== undefined }),
    async listMistakes({ cursor = '0', limit = PAGE_SIZES.usual }) {
      const rest = [...files.mistakes.entries()].slice(readNumberCursor(cursor, 'a list of mistakes'));
      const { items, next } = await pageOf(rest, limit, ([at]) => String(at));
      return { items: items.map(([, one]) => shownMistake(one)), next };
    },
    async getCode({ dag, file, release }) {
      const { state } = await dags.deployed(dag);
      if (release !== undefined && release !== state.release) {
        if (!releases) throw new NotFoundError('Only a stack keeps the sources of earlier releases.');
        await findRelease(engine, release);
      }
      return readSource(
        (await releases?.filesOf(state.id, release ?? state.release)) ?? files,
        state.id,
        file,
      );
    },
  };
}
