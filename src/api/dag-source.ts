import type { Engine } from '../engine/context/engine.ts';
import { type KnownDag, knownDags, readDag } from '../engine/reads/known-dag.ts';
import type { Page, Paging } from '../engine/store/page.ts';
import { noFiles, requireLoaded } from './project-files.ts';

/** The input of every operation that is about one DAG. */
export interface OfDag {
  dag: string;
}

/** Where operations find DAGs. A server has only what is deployed; the local CLI also has the files. */
export interface DagSource {
  /** For looking at a DAG or stopping it. */
  deployed(id: string): Promise<KnownDag>;
  /** For whatever may run its tasks. */
  newest(id: string): Promise<KnownDag>;
  list(query: Paging): Promise<Page<KnownDag>>;
}

export function deployedDags(engine: Engine, files = noFiles): DagSource {
  const read = (id: string): Promise<KnownDag> => readDag(engine, id);
  async function newest(id: string): Promise<KnownDag> {
    const dag = await read(id);
    requireLoaded(files, dag.state.id);
    return dag;
  }
  return { deployed: read, newest, list: (query) => knownDags(engine, query) };
}
