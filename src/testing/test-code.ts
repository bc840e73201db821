import type { Graph } from '../core/graph.ts';
import { InputError } from '../core/input-error.ts';
import { suggest } from '../core/words.ts';
import { compile } from '../dag/compile/compile.ts';
import type { Context } from '../dag/context.ts';
import { type Dag, isDag, type TaskDefinition } from '../dag/definition.ts';
import { graphFor } from '../engine/records/specs.ts';
import { formatMistake } from '../runner/project/inspection.ts';
import { placeOf } from '../runner/stack.ts';

/** Functions that stand in for tasks, `verify` included. A key is a task's id, or `dag/task`. */
export type Stubs = Readonly<Record<string, (ctx: Context) => unknown>>;

export interface TestCode {
  graphs: Graph[];
  /** By `dag/task`. */
  tasks: Map<string, TaskDefinition>;
}

/** Checks DAGs as `millrace check` would, and puts the stubs in their places. */
export function prepareCode(dags: readonly Dag[], stubs: Stubs): TestCode {
  const code: TestCode = { graphs: [], tasks: new Map() };
  const stubOf = new Map(Object.entries(stubs));
  const mistakes: string[] = [];
  for (const dag of [dags].flat(2)) {
    if (!isDag(dag)) throw new InputError('simulate() takes a list of DAGs, each made by dag().');
    if (code.graphs.some(({ spec }) => spec.id === dag.id)) mistakes.push(`Duplicate DAG id "${dag.id}".`);
    const { spec, mistakes: own } = compile(dag);
    if (spec) code.graphs.push(graphFor(spec));
    for (const { site, ...mistake } of own) mistakes.push(formatMistake({ ...placeOf(site), ...mistake }));
    for (const task of dag.tasks) {
      const id = String(task.id);
      const stub = stubOf.get(`${dag.id}/${id}`) ?? stubOf.get(id);
      code.tasks.set(`${dag.id}/${id}`, stub ? { ...task, body: stub, options: {} } : task);
      if (task.kind === 'shell' && !stub) {
        const message = `A simulation starts no real command. Give it a stub: stubs: { '${id}': () => … }.`;
        mistakes.push(formatMistake({ dag: dag.id, task: id, message }));
      }
    }
  }
  if (mistakes.length > 0) throw new InputError(mistakes.join('\n'));
  return code;
}

/** A misspelt stub would let the real task run. */
export function requireStubbedTasks({ tasks }: TestCode, stubs: Stubs): void {
  const ids = [...tasks.values()].map(({ id }) => String(id));
  const stray = Object.keys(stubs).find((key) => !tasks.has(key) && !ids.includes(key));
  if (stray !== undefined) throw new InputError(`stubs: There is no task "${stray}". ${suggest(stray, ids)}`);
}
