import type { StackChecks } from '../../core/base/check.ts';
import { InputError } from '../../core/base/errors.ts';
import { clip } from '../../core/base/words.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { PAGE_SIZES, pageOf, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { DagSource, OfDag } from '../dag-source.ts';
import { readSource, type FileMistake, type ProjectFiles, type SourceView } from '../project-files.ts';
import type { Role } from '../roles.ts';
import type { StackReleases } from './releases.ts';

const MISTAKE_CHARACTERS = 2_000;

/** What a server knows beyond the engine's records. */
export interface Surroundings {
  role: Role;
  files: ProjectFiles;
  /** Only a deployed stack has them. */
  checks?: StackChecks;
  releases?: StackReleases;
}

export interface ServerOperations {
  getCaller: (query: object) => Promise<{ name: string; role: Role }>;
  listMistakes: (query: PageQuery) => Promise<Page<FileMistake>>;
  getCode: (query: OfDag & { file?: string }) => Promise<SourceView>;
}

export function serverOperations(
  engine: Engine,
  dags: DagSource,
  { role, files, releases }: Surroundings,
): ServerOperations {
  return {
    getCaller: () => Promise.resolve({ name: engine.actor, role }),
    async listMistakes({ cursor = '0', limit = PAGE_SIZES.usual }) {
      if (!/^\d+$/.test(cursor)) throw new InputError(`"${cursor}" is not a cursor of this list.`);
      const rest = [...files.mistakes.entries()].slice(Number(cursor));
      const { items, next } = await pageOf(rest, limit, ([at]) => String(at));
      return {
        items: items.map(([, one]) => ({ ...one, message: clip(one.message, MISTAKE_CHARACTERS) })),
        next,
      };
    },
    async getCode({ dag, file }) {
      const { state } = await dags.deployed(dag);
      return readSource((await releases?.filesOf(state)) ?? files, state.id, file);
    },
  };
}
