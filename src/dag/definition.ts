/** A DAG as its author wrote it. Nothing here is checked yet, so that `compile` can report every mistake. */
import type { DagSpec, TaskKind } from '../core/graph/spec.ts';
import { hasMark } from './handle.ts';

export const DAG = Symbol.for('millrace.dag');

/** Its stack leads to the line of a declaration. It is formatted only for a mistake. */
export type Site = Error | { file: string; line?: number };

/** What an importer adds to a DAG or a task that it has made from another kind of file. */
interface Imported {
  /** What it could not take over. */
  readonly mistakes?: readonly string[];
  /** Makes each call of its code, in place of the runner's usual way. Only the runner knows its type. */
  readonly performer?: unknown;
}

export interface TaskDefinition extends Imported {
  id: unknown;
  kind: TaskKind;
  options: unknown;
  /** A function, or a shell task's command. */
  body: unknown;
  /** Arguments after the body, which has to be the last. */
  surplus: number;
  /** The id of the innermost group that it is in. */
  group?: string;
  site: Site;
}

export interface GroupDefinition extends Pick<TaskDefinition, 'options' | 'group' | 'site'> {
  id: string;
  /** A mistake in the call itself. */
  misuse?: string;
}

/** What a name means inside a group: a task of that group, or else of one around it. */
export function fullId(name: string, group: string | undefined, exists: (id: string) => boolean): string {
  return readingsOf(name, group).find(exists) ?? name;
}

/** Each id that a name may stand for inside a group, innermost first. */
export function readingsOf(name: string, group: string | undefined): string[] {
  const parts = group?.split('.') ?? [];
  return [...parts.map((_, at) => [...parts.slice(0, parts.length - at), name].join('.')), name];
}

/** What `dag()` returns. Export it from a file in `dags/`, by default. */
export interface Dag extends Imported {
  readonly [DAG]: true;
  readonly id: string;
  readonly options: unknown;
  readonly tasks: readonly TaskDefinition[];
  readonly groups: readonly GroupDefinition[];
  readonly site: Site;
  /** A mistake in the call itself. */
  readonly misuse?: string;
  /** An importer's last word on the spec, for what no option says. */
  readonly refine?: (spec: DagSpec) => DagSpec;
}

export function isDag(value: unknown): value is Dag {
  return hasMark(value, DAG);
}

/** Hears of each DAG as it is made, so that a loader can tell when one is not exported. */
export const declarations: { listener?: (dag: Dag) => void } = {};

const groupsById = new WeakMap<Dag, Map<string, GroupDefinition>>();

/** The `defaults` that reach a task, as they were written: the DAG's first, and its innermost group's last. */
export function defaultsAround(
  dag: Dag,
  task: Pick<TaskDefinition, 'group'>,
): { group?: GroupDefinition; defaults: unknown }[] {
  const groups = groupsById.get(dag) ?? new Map(dag.groups.map((group) => [group.id, group]));
  groupsById.set(dag, groups);
  const group = task.group === undefined ? undefined : groups.get(task.group);
  const defaults = ((group ?? dag).options as { defaults?: unknown } | null)?.defaults;
  return group && group.group !== group.id
    ? [...defaultsAround(dag, group), { group, defaults }]
    : [{ defaults }];
}
