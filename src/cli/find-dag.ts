/** Where local commands find DAGs: in the files, and in the state folder. */
import { existsSync } from 'node:fs';
import type { DagSource } from '../api/dag-source.ts';
import { DamageError, damageOf, NotFoundError } from '../core/base/errors.ts';
import { countOf } from '../core/base/words.ts';
import type { Engine } from '../engine/context/engine.ts';
import { asIfDeployed, findDag, readDag, type KnownDag } from '../engine/reads/known-dag.ts';
import { pageOf } from '../engine/store/page.ts';
import { allDags } from '../engine/records/dags.ts';
import { graphFor } from '../engine/records/specs.ts';
import type { Code } from '../local/code.ts';
import { loadDag, type LoadedDag } from '../local/load-dag.ts';
import { tell } from './terminal.ts';

export interface LocalDags extends DagSource {
  /** The DAG as its file has it now. Each is loaded once. */
  fromFile(id: string): Promise<LoadedDag>;
}

export function localDags(engine: Engine, folder: string, code: () => Code): LocalDags {
  const loaded = new Map<string, Promise<LoadedDag>>();
  let all: Promise<KnownDag[]> | undefined;

  async function fromFile(id: string): Promise<LoadedDag> {
    const dag = loaded.get(id) ?? loadDag(engine, code(), id);
    loaded.set(id, dag);
    return dag;
  }

  /** Every DAG that has a file or a history, by id. */
  async function everyDag(): Promise<KnownDag[]> {
    const stored = await allDags(engine.table);
    const project = stored.length === 0 || existsSync(folder) ? await code().surveyProject() : undefined;
    const inFiles = project?.dags;
    if (project?.mistakes.length)
      tell(`The DAG files have ${countOf(project.mistakes.length, 'mistake')}. See "millrace check".`);
    const fresh = project && code().releases.of(project);
    const dags: KnownDag[] = [];
    for (const id of [...new Set([...stored.map((state) => state.id), ...(inFiles?.keys() ?? [])])].sort()) {
      const spec = inFiles?.get(id)?.spec;
      dags.push(await (spec && fresh ? asIfDeployed(engine, graphFor(spec), fresh) : readDag(engine, id)));
    }
    return dags;
  }

  return {
    fromFile,
    // Looking at a DAG, or stopping it, must work while its file is broken.
    async deployed(id) {
      if (!existsSync(folder)) return readDag(engine, id);
      const known = await findDag(engine, id).catch(damageOf);
      if (known && !(known instanceof DamageError)) return known;
      return (await all)?.find(({ state }) => state.id === id) ?? fromFile(id);
    },
    // A DAG whose file is gone is still found by its history.
    newest: (id) =>
      fromFile(id).catch(async (error: unknown) => {
        const known = error instanceof NotFoundError && (await findDag(engine, id));
        if (!known) throw error;
        return { ...known, state: { ...known.state, absent: known.state.absent ?? 'No file exports it.' } };
      }),
    async list({ cursor = '', limit }) {
      const dags = await (all ??= everyDag());
      return pageOf(
        dags.filter(({ state }) => state.id >= cursor),
        limit,
        ({ state }) => state.id,
      );
    },
  };
}
