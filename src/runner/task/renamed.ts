/** A run keeps its graph and yet runs the newest code, so the two may know a task by different ids. */
import type { Dag, TaskDefinition } from '../../dag/definition.ts';
import { formerIdsOf } from '../../dag/former-ids.ts';
import type { Services } from '../sandbox.ts';
import type { Surroundings } from './create-context.ts';
import type { Definitions } from './definitions.ts';

export function definitionOf(code: Definitions, dag: string, id: string): TaskDefinition | undefined {
  const own = code.dags.get(dag);
  return code.tasks.get(`${dag}/${(own && formerIdsOf(own).ownerOf.get(id)) ?? id}`);
}

/** The run's id for a task that the code names. */
export async function idForRun(dag: Dag | undefined, id: string, services: Services): Promise<string> {
  const former = dag && formerIdsOf(dag).byTask.get(id);
  return (former && (await services.idInRun(JSON.stringify([id, ...former])))) ?? id;
}

/** Surroundings that take and give the code's ids. */
export function withCodeIds(dag: Dag | undefined, around: Surroundings): Surroundings {
  const ownerOf = dag && formerIdsOf(dag).ownerOf;
  if (!ownerOf?.size) return around;
  const { services } = around;
  const output: Services['output'] = async (id) => services.output(await idForRun(dag, id, services));
  const inputsFile = (): Promise<string> => services.inputsFile([...ownerOf]);
  return { ...around, services: { ...services, output, inputsFile } };
}
