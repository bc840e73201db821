import type { Config } from '../../dag/config.ts';
import { type Dag, isDag, type TaskDefinition } from '../../dag/definition.ts';

/** The user's code that is at hand, by name. */
export interface Definitions {
  dags: Map<string, Dag>;
  /** By `dag/task`. */
  tasks: Map<string, TaskDefinition>;
  config?: Config;
}

/** From a file's default export: DAGs, or else the config. */
export function definitionsOf(exported: unknown): Definitions {
  const dags = [exported].flat().filter(isDag);
  return {
    dags: new Map(dags.map((dag) => [dag.id, dag])),
    tasks: new Map(dags.flatMap((dag) => dag.tasks.map((task) => [`${dag.id}/${String(task.id)}`, task]))),
    config: dags.length === 0 ? (exported as Config | undefined) : undefined,
  };
}
