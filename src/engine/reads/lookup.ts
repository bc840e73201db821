/** Reads each record once, for a question that leads through many DAGs and runs. Make a new one to see newer records. */
import { writersIn } from '../../core/graph/datasets.ts';
import type { Reader } from '../context/engine.ts';
import { linksIn, linksTo, type DagLink } from '../records/links.ts';
import { findDag, type KnownDag } from './known-dag.ts';

export interface DatasetWriter {
  dag: KnownDag;
  task: string;
}

export interface Lookup {
  reader: Reader;
  dag(id: string): Promise<KnownDag | undefined>;
  /** The DAGs that have such a link, or once had. */
  linked(kind: DagLink['kind'], name: string): Promise<KnownDag[]>;
  writers(dataset: string): Promise<DatasetWriter[]>;
}

/** Remembers what `read` gave for each list of names. */
export function remembered<Names extends string[], Value>(
  read: (...names: Names) => Value,
): (...names: Names) => Value {
  const known = new Map<string, Value>();
  return (...names) => {
    const key = names.join('#');
    if (!known.has(key)) known.set(key, read(...names));
    return known.get(key) as Value;
  };
}

/** A DAG that is `given` stands in for its record. */
export function lookupOf(reader: Reader, given?: KnownDag): Lookup {
  const { table } = reader;
  const dag = remembered(async (id: string) => (id === given?.state.id ? given : findDag(reader, id)));
  const linked = remembered(async (kind: DagLink['kind'], name: string) => {
    const own = given?.undeployed
      ? linksIn(given.graph.spec).filter((one) => one.kind === kind && one.name === name)
      : [];
    const ids = new Set((await linksTo(table, kind, name)).concat(own).map((link) => link.dag));
    return (await Promise.all([...ids].map((id) => dag(id)))).filter((one) => one !== undefined);
  });
  const writers = remembered(async (dataset: string) =>
    (await linked('writes', dataset)).flatMap((one) =>
      writersIn(one.graph.spec, dataset).map(({ id }) => ({ dag: one, task: id })),
    ),
  );
  return { reader, dag, linked, writers };
}
