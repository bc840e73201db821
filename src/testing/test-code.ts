import { InputError } from '../core/base/errors.ts';
import { suggest } from '../core/base/words.ts';
import type { Graph } from '../core/graph/graph.ts';
import type { Settings } from '../core/graph/settings.ts';
import type { DagSpec, TaskSpec } from '../core/graph/spec.ts';
import { DEFAULT_PROJECT } from '../core/releases/release.ts';
import { datasetMistakes } from '../dag/checks/dataset-mistakes.ts';
import { poolMistakes } from '../dag/checks/pool-mistakes.ts';
import { compileConfig } from '../dag/compile/compile-config.ts';
import { compile } from '../dag/compile/compile.ts';
import { mailMistakes } from '../dag/compile/mail-mistakes.ts';
import type { Config } from '../dag/config.ts';
import type { Context } from '../dag/context.ts';
import { isDag, type Dag, type TaskDefinition } from '../dag/definition.ts';
import type { Job } from '../dag/job.ts';
import { pythonFunctionOf } from '../dag/python-function.ts';
import { idOfRelease, type NewRelease } from '../engine/records/releases.ts';
import { graphFor } from '../engine/records/specs.ts';
import { formatMistake, mergeAlike, type Mistake } from '../runner/inspect/inspection.ts';
import { deadlocks, strayWaits } from '../runner/project/wait-mistakes.ts';
import { placeOfSite } from '../runner/stack.ts';
import type { Definitions } from '../runner/task/definitions.ts';

/** Functions that stand in for tasks, `verify` included. A key is a task's id, or `dag/task`. */
export type Stubs = Readonly<Record<string, (ctx: Context) => unknown>>;

export interface TestCode extends Definitions {
  graphs: Graph[];
  settings: Settings;
}

/** Checks DAGs as `millrace check` would, and replaces the tasks that have stubs. */
export function prepareCode(dags: readonly Dag[], stubs: Stubs, config: Config = {}): TestCode {
  const stubOf = new Map(Object.entries(stubs));
  const mistakes: Mistake[] = [];
  const settings = compileConfig(config, (message) => mistakes.push({ message: `config: ${message}` }));
  const hasGoodConfig = mistakes.length === 0;
  const code: TestCode = { graphs: [], dags: new Map(), tasks: new Map(), config, settings };
  for (const dag of [dags].flat(2)) {
    if (!isDag(dag)) throw new InputError('simulate() takes a list of DAGs, each made by dag().');
    if (code.graphs.some(({ spec }) => spec.id === dag.id))
      mistakes.push({ message: `Duplicate DAG id "${dag.id}".` });
    const { spec, mistakes: own } = compile(dag);
    code.dags.set(dag.id, dag);
    if (spec)
      code.graphs.push(graphFor(stubbed(spec, (id) => stubOf.has(id) || stubOf.has(`${dag.id}/${id}`))));
    if (spec && hasGoodConfig) mistakes.push(...poolMistakes(spec, settings));
    // A test needs no connection, as it sends nothing.
    if (spec && hasGoodConfig && config.connections) mistakes.push(...mailMistakes(spec, settings));
    for (const { site, ...mistake } of own) mistakes.push({ ...placeOfSite(site), ...mistake });
    for (const task of dag.tasks) {
      const id = String(task.id);
      const stub = stubOf.get(`${dag.id}/${id}`) ?? stubOf.get(id);
      code.tasks.set(
        `${dag.id}/${id}`,
        stub
          ? {
              ...task,
              performer: undefined,
              ...asStubbed(task, stub, spec),
              options: { ...(task.options as object), verify: undefined },
            }
          : task,
      );
      const isCommand =
        task.kind === 'shell' ||
        (task.kind === 'sensor' && typeof task.body !== 'function' && !pythonFunctionOf(task));
      if (!stub && (isCommand || (task.body as Partial<Job> | undefined)?.readyMade)) {
        const message = `A simulation starts no real ${isCommand ? 'command' : 'job'}. Give it a stub: stubs: { '${id}': () => … }.`;
        mistakes.push({ dag: dag.id, task: id, message });
      }
    }
  }
  const specs = new Map(code.graphs.map(({ spec }) => [spec.id, spec]));
  if (hasGoodConfig) mistakes.push(...datasetMistakes(specs, settings));
  mistakes.push(...strayWaits(specs, () => true), ...deadlocks(specs));
  if (mistakes.length > 0) throw new InputError(mergeAlike(mistakes).map(formatMistake).join('\n'));
  return code;
}

/** A task that may skip others becomes a branch. Its stub names the children to follow, or says `true` for all and `false` for none. */
function asStubbed(
  { id, kind }: TaskDefinition,
  stub: Stubs[string],
  spec: DagSpec | undefined,
): Pick<TaskDefinition, 'kind' | 'body'> {
  const index = spec?.tasks.findIndex((task) => task.id === id && task.skips) ?? -1;
  if (index < 0) return { kind, body: stub };
  const children = spec?.tasks.filter(({ after }) => after.includes(index)).map((child) => child.id);
  const choose = async (ctx: Context): Promise<unknown> => {
    const choice = await stub(ctx);
    return typeof choice === 'boolean' ? (choice ? children : []) : choice;
  };
  return { kind: 'branch', body: choose };
}

/** The scheduler follows a wait or a trigger, so one that has a stub becomes a task. */
function stubbed(spec: DagSpec, hasStub: (id: string) => boolean): DagSpec {
  const asTask = (task: TaskSpec): TaskSpec => ({
    ...task,
    kind: 'task',
    awaits: undefined,
    triggers: undefined,
    waiting: undefined,
  });
  return {
    ...spec,
    tasks: spec.tasks.map((task) =>
      (task.awaits ?? task.triggers) && hasStub(task.id)
        ? asTask(task)
        : task.skips && hasStub(task.id)
          ? { ...task, kind: 'branch', skips: undefined }
          : task,
    ),
  };
}

/** Functions cannot be hashed, so each `number` stands for other code. */
export function releaseOfCode({ graphs }: Pick<TestCode, 'graphs'>, number = 0): NewRelease {
  const dags = graphs.map(({ spec, hash }) => ({ id: spec.id, spec: hash, bundle: String(number) }));
  const release = { project: DEFAULT_PROJECT, target: { simulation: String(number) }, dags, layers: [] };
  return { id: idOfRelease(release), release };
}

/** A misspelt stub would let the real task run. */
export function requireStubbedTasks({ tasks }: TestCode, stubs: Stubs): void {
  const ids = [...tasks.values()].map(({ id }) => String(id));
  const stray = Object.keys(stubs).find((key) => !tasks.has(key) && !ids.includes(key));
  if (stray !== undefined) throw new InputError(`stubs: There is no task "${stray}". ${suggest(stray, ids)}`);
}
