import { existsSync } from 'node:fs';
import { NotFoundError } from '../core/input-error.ts';
import { asIfDeployed, findDag, type KnownDag, readDag } from '../engine/known-dag.ts';
import { allDags } from '../engine/records/dags.ts';
import { graphFor } from '../engine/records/specs.ts';
import { loadDag, type LoadedDag } from '../local/load-dag.ts';
import type { Invocation } from './invocation.ts';

/** The DAG as its file has it now, for a command that may run its tasks. */
export async function fromFile(invocation: Invocation, id: string): Promise<LoadedDag> {
  const code = invocation.code();
  return loadDag((await invocation.workspace()).engine, code, id);
}

/** The DAG as it was last deployed, so that looking at it, or stopping it, works while its file is broken. */
export async function fromState(invocation: Invocation, id: string): Promise<KnownDag> {
  const { engine } = await invocation.workspace();
  if (!existsSync(invocation.paths.dags)) return readDag(engine, id);
  return (await findDag(engine, id)) ?? fromFile(invocation, id);
}

/** As `fromFile`, but a DAG whose file is gone is still found by its history. */
export async function fromFileOrState(invocation: Invocation, id: string): Promise<KnownDag | LoadedDag> {
  return fromFile(invocation, id).catch(async (error: unknown) => {
    const known =
      error instanceof NotFoundError && (await findDag((await invocation.workspace()).engine, id));
    if (!known) throw error;
    return { ...known, state: { ...known.state, absent: known.state.absent ?? 'No file exports it.' } };
  });
}

/** Every DAG that has a file or a history, by id. */
export async function everyDag(invocation: Invocation): Promise<KnownDag[]> {
  const { engine } = await invocation.workspace();
  const stored = await allDags(engine.table);
  const hasFiles = stored.length === 0 || existsSync(invocation.paths.dags);
  const loaded = hasFiles ? (await invocation.code().loadProject()).dags : undefined;
  const dags: KnownDag[] = [];
  for (const id of [...new Set([...stored.map((state) => state.id), ...(loaded?.keys() ?? [])])].sort()) {
    const spec = loaded?.get(id)?.spec;
    dags.push(await (spec ? asIfDeployed(engine, graphFor(spec)) : readDag(engine, id)));
  }
  return dags;
}
