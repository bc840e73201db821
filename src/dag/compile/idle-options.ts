/** Options that are well formed, and yet would do nothing where they stand. They are refused, and not ignored. */
import { itemAt } from '../../core/base/item-at.ts';
import type { DagSpec, TaskSpec } from '../../core/graph/spec.ts';
import { defaultsAround, type Dag, type GroupDefinition, type TaskDefinition } from '../definition.ts';
import { pythonFunctionOf } from '../python-function.ts';
import { isInherited } from './compile-task.ts';
import { isRecord, type ReportOn } from './read-options.ts';

type Given = Record<string, unknown>;

/** An option's name, and why it does nothing. */
type Idle = Map<string, string>;

const ON_UPDATES = 'the DAG is scheduled on datasets, and has no intervals';
const NO_SCHEDULE = 'the DAG has no "schedule"';

export function reportIdleOptions(dag: Dag, spec: DagSpec, reportOn: ReportOn): void {
  const options = givenIn(dag.options);
  const noIntervals =
    options.schedule == null
      ? NO_SCHEDULE
      : ((spec.once && 'the DAG runs once') ?? (spec.onUpdates && ON_UPDATES));
  const specs = new Map(spec.tasks.map((task) => [task.id, task]));
  const say = (task: TaskDefinition | GroupDefinition | undefined, name: string, cause: string): void =>
    reportOn(task)(`${name}: It does nothing, as ${cause}.`);

  const ofDag = idleInDag(dag, options, noIntervals);
  for (const [name, cause] of ofDag) if (isIdleIn(options, name, ofDag)) say(undefined, name, cause);

  const ofTasks = dag.tasks.map((task) => {
    const own = givenIn(task.options);
    const defaults = givenDefaults(dag, task).reduce((all, { given }) => ({ ...all, ...given }), {});
    const idle = idleInTask(task, specs.get(String(task.id)), { ...defaults, ...own }, noIntervals);
    for (const [name, cause] of idle) if (isIdleIn(own, name, idle)) say(task, name, cause);
    for (const name of Object.keys(defaults))
      if (!isInherited(task.kind, name)) idle.set(name, `a ${task.kind} takes it only from its own options`);
    return idle;
  });
  // A default may well be meant for only some of the tasks.
  const scopes = new Map<GroupDefinition | undefined, { given: Given; idles: Idle[] }>();
  for (const [at, task] of dag.tasks.entries())
    for (const { group, given } of givenDefaults(dag, task))
      if (!scopes.get(group)?.idles.push(itemAt(ofTasks, at)))
        scopes.set(group, { given, idles: [itemAt(ofTasks, at)] });
  for (const [group, { given, idles }] of scopes) {
    for (const [name, cause] of idles[0] ?? [])
      if (idles.every((idle) => idle.has(name) && isIdleIn(given, name, idle)))
        say(group, `defaults.${name}`, cause);
  }
}

function givenDefaults(dag: Dag, task: TaskDefinition): { group?: GroupDefinition; given: Given }[] {
  return defaultsAround(dag, task).map(({ group, defaults }) => ({ group, given: givenIn(defaults) }));
}

function givenIn(options: unknown): Given {
  return Object.fromEntries(
    Object.entries(isRecord(options) ? options : {}).filter(([, value]) => value !== undefined),
  );
}

/**
 * `false` asks for nothing. A callback is named as in `on.task.failed`. One set of callbacks often serves many DAGs, so it is
 * enough that one of them can be called.
 */
function isIdleIn(given: Given, name: string, idle: Idle): boolean {
  if (!name.startsWith('on.')) return given[name] !== undefined && given[name] !== false;
  const callbacks = Object.keys(givenIn(given.on)).map((type) => `on.${type}`);
  return callbacks.includes(name) && callbacks.every((one) => idle.has(one));
}

function idleOf(rows: [applies: boolean, names: string[], cause: string][]): Idle {
  return new Map(
    rows.flatMap(([applies, names, cause]) => (applies ? names.map((name) => [name, cause]) : [])),
  );
}

const ON_DEADLINE = ['on.deadline.at_risk', 'on.deadline.missed', 'on.deadline.recovered'];

function idleInDag({ tasks }: Dag, options: Given, noIntervals = ''): Idle {
  const scheduled = options.schedule != null;
  const hasDeadline = [options, ...tasks.map((task) => givenIn(task.options))].some(
    ({ deadline }) => deadline,
  );
  return idleOf([
    [!scheduled, ['start', 'firstRun'], NO_SCHEDULE],
    [noIntervals !== '', noIntervals === ON_UPDATES ? ['firstRun'] : ['end', 'catchup'], noIntervals],
    [noIntervals !== '', ['datedBy', 'on.backfill.ended'], noIntervals],
    [scheduled && noIntervals !== '', ['skipDates', 'skipDays'], noIntervals],
    [
      !scheduled && options.autoRefresh === undefined,
      ['startPaused'],
      `a pause stops only scheduled runs, and ${NO_SCHEDULE}`,
    ],
    [!hasDeadline, ON_DEADLINE, 'neither the DAG nor a task has a "deadline"'],
    [!tasks.some(({ kind }) => kind === 'job'), ['on.job.abandoned'], 'the DAG has no d.job'],
  ]);
}

/** `retries: 0` and `after: []` are taken as meant: they are how a shared or generated task turns things off. */
function idleInTask(task: TaskDefinition, spec: TaskSpec | undefined, given: Given, noIntervals = ''): Idle {
  const { kind, body, options } = task;
  const isPython = pythonFunctionOf(task) !== undefined;
  const hasAfter = (isRecord(options) && 'after' in options) || Boolean(spec?.after.length);
  const mayHoldBack = spec?.rule !== 'always' && spec?.rule !== 'all_success';
  return idleOf([
    [!given.retryBackoff, ['maxRetryDelay'], 'the wait does not grow without "retryBackoff"'],
    [given.retries === undefined, ['retryDelay', 'retryBackoff', 'maxRetryDelay'], '"retries" is not set'],
    [noIntervals !== '', ['dependsOnPast'], `there is no previous interval: ${noIntervals}`],
    [noIntervals !== '', ['latestOnly'], `there is no later interval: ${noIntervals}`],
    [!hasAfter && mayHoldBack, ['rule'], 'a task with no "after" always runs'],
    [!given.deadline, ON_DEADLINE, 'the task has no "deadline" of its own'],
    [kind !== 'job', ['on.job.abandoned'], 'the task is no d.job'],
    [!given.backoff, ['maxEvery'], 'the time between checks does not grow without "backoff"'],
    [
      kind === 'wait' && given.dag === undefined,
      ['window', 'offset', 'match'],
      'the wait is not for a "dag"',
    ],
    [kind === 'wait' && !givenIn(options).timeout, ['softFail'], 'the wait has no "timeout" of its own'],
    [
      (kind === 'sensor' || kind === 'branch') && typeof body === 'function',
      ['env', 'secrets', 'cwd', 'literalBraces'],
      'it is for a command or for Python. A function reads secrets with ctx.secret',
    ],
    [
      kind === 'sensor' && (typeof body === 'function' || isPython),
      ['publish'],
      'it is for a command. A function calls ctx.publish',
    ],
    [kind === 'sensor' && isPython, ['cwd'], "it is for a command. Python runs in the project's folder"],
  ]);
}
