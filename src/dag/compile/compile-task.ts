/** One task's options and body, by its kind. Its parents are checked in `compile-tasks.ts`. */
import { spanOf } from '../../core/time/moment.ts';
import type { Awaited, TaskKind, TaskSpec, Triggers, Waiting } from '../../core/graph/spec.ts';
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../core/time/duration.ts';
import { templateMistake } from '../airflow-templates.ts';
import type { TaskDefinition } from '../definition.ts';
import { pythonFunctionOf } from '../python-function.ts';
import { readDeadline } from './compile-deadline.ts';
import { isRecord, type OptionsOf, readOptions, type Report, type Shape, shown } from './read-options.ts';
import {
  type defaultsShape,
  jobShape,
  pythonShape,
  sensorShape,
  shellShape,
  taskShape,
  triggerShape,
  waitShape,
} from './shapes.ts';
import { timeLimit } from './value-shapes.ts';

/** A function task gets this long by default, and may ask for no more on Lambda. */
const FUNCTION_TIMEOUT = 10 * MINUTE;
/** Lambda's fifteen minutes, less the time to load the code and record the result. */
const LAMBDA_TIMEOUT = 13 * MINUTE;

const PYTHON_FUNCTION = "a Python file and a function in it, as in 'jobs/load.py:main'";

export type Defaults = OptionsOf<typeof defaultsShape>;
export type Options = OptionsOf<typeof sensorShape & typeof waitShape & typeof triggerShape>;

const shapes: Record<TaskKind, Shape> = {
  task: taskShape,
  python: pythonShape,
  branch: pythonShape,
  shell: shellShape,
  sensor: sensorShape,
  job: jobShape,
  wait: waitShape,
  trigger: triggerShape,
};

/** Defaults that do not reach a kind. A sensor's or a wait's timeout is a whole wait, and not one try. */
const NOT_INHERITED: Partial<Record<TaskKind, Defaults>> = {
  branch: { shadow: false, allowFailure: false },
  sensor: { timeout: undefined },
  wait: { timeout: undefined, pools: undefined, runOn: undefined },
  trigger: { timeout: undefined, pools: undefined, runOn: undefined, shadow: false },
};

/** Nothing may keep a teardown from running, whatever the defaults say. */
const AS_TEARDOWN: Defaults = {
  latestOnly: false,
  rule: 'all_done',
  shadow: false,
  dependsOnPast: false,
};

export function isInherited(kind: TaskKind, name: string): boolean {
  return Object.hasOwn(shapes[kind], name) && !Object.hasOwn(NOT_INHERITED[kind] ?? {}, name);
}

export function readTask(
  { kind, options: given, body, surplus }: TaskDefinition,
  defaults: Defaults,
  report: Report,
): Options {
  const options: Options = readOptions(shapes[kind], given, report);
  for (const mistake of bodyMistakes(kind, body)) report(mistake);
  if (surplus > 0) {
    const fix = kind === 'shell' ? "A program and its arguments go in one list: ['python3', 'load.py']." : '';
    report(`d.${kind} is given more arguments than it takes. ${fix}`);
  }
  if (!options.literalBraces) reportTemplates(body, options, report);
  if (kind === 'branch' && (options.shadow || options.allowFailure)) {
    report('A branch cannot be "shadow" or "allowFailure": its children need its choice.');
  }
  if (
    options.writes?.length &&
    (options.shadow ?? (defaults.shadow && kind !== 'branch' && !options.teardown))
  )
    report('writes: A shadow task cannot write a dataset, as nothing may wait for it or read its work.');
  if (options.reads?.length && options.teardown)
    report('reads: A teardown cannot have it, as it must run whenever its setup began.');
  for (const name of options.teardown ? (Object.keys(AS_TEARDOWN) as (keyof Defaults)[]) : [])
    if (options[name]) report(`${name}: A teardown cannot have it, as it must run whenever its setup began.`);
  return inheriting(
    { ...defaults, ...NOT_INHERITED[kind] },
    { ...options, ...(options.teardown && AS_TEARDOWN) },
  );
}

export function inheriting(defaults: Defaults, own: Options): Options {
  // A callback for one event must not silence the default alert for another.
  return { ...defaults, ...own, on: [...new Set([...(defaults.on ?? []), ...(own.on ?? [])])] };
}

function reportTemplates(body: unknown, { env, cwd }: Options, report: Report): void {
  const texts = [body, Object.values(isRecord(env) ? env : {}), cwd].flat();
  for (const mistake of new Set(texts.map((text) => typeof text === 'string' && templateMistake(text))))
    if (mistake) report(`${mistake} If the program itself reads the braces, set literalBraces: true.`);
}

/** A job is often written inline, where an option of its task is easily put among the job's own settings. */
function misplacedInJob(job: object): string[] {
  if (Object.getPrototypeOf(job) !== Object.prototype) return [];
  return Object.keys(job)
    .filter((name) => !['every', 'maxEvery'].includes(name) && Object.hasOwn(jobShape, name))
    .map(
      (name) =>
        `"${name}" is an option of the task, and not of its job. Write d.job(id, { ${name}: … }, job).`,
    );
}

function bodyMistakes(kind: TaskKind, body: unknown): readonly string[] {
  const words = [body].flat();
  const isCommand = words.every((word) => typeof word === 'string') && Boolean(words[0]?.trim());
  const isFunction = typeof body === 'function';
  const file = pythonFunctionOf({ kind, body })?.file;
  if (file && /^(\/|\.\.\/)/.test(file))
    return [`${file} is not a path inside the project's folder, so a deploy would leave it behind.`];
  const namesPython = file !== undefined;
  const unless = (fits: boolean, what: string): string[] =>
    fits ? [] : [`The last argument must be ${what}, not ${shown(body)}.`];
  switch (kind) {
    case 'task':
      return unless(isFunction, 'the function to run');
    case 'python':
      return unless(namesPython, PYTHON_FUNCTION);
    case 'branch':
      return unless(isFunction || namesPython, `the function to run, or ${PYTHON_FUNCTION}`);
    case 'shell':
      return unless(isCommand, 'a command, as a string or a list of strings');
    case 'sensor':
      return unless(isFunction || isCommand, 'a function or a command');
    case 'wait':
      return body === undefined ? [] : ['A wait runs no code, so it takes only options.'];
    case 'trigger':
      return body === undefined ? [] : ['A trigger takes only options. Give a function as its "conf".'];
    case 'job': {
      const job = isRecord(body) ? body : {};
      const isJob = [job.start, job.check, job.cancel].every((part) => typeof part === 'function');
      return [
        ...unless(isJob, 'a job, with the functions start, check and cancel'),
        ...misplacedInJob(job),
        ...((job.mistakes ?? []) as string[]),
      ];
    }
  }
}

export function settingsOf(
  task: TaskDefinition,
  options: Options,
  zone: string,
  report: Report,
): Omit<TaskSpec, 'id' | 'kind' | 'after' | 'rule'> {
  const { kind, body } = task;
  const { retryDelay = 30 * SECOND, runOn } = options;
  const onlyIfSet = (flag: unknown): true | undefined => (flag ? true : undefined);
  const checks = kind === 'sensor' || kind === 'job' || kind === 'wait' || kind === 'trigger';
  const usual = kind === 'shell' && runOn !== 'lambda' ? 12 * HOUR : FUNCTION_TIMEOUT;
  const waitsInCall = kind === 'job' && isRecord(body) && body.waitsInCall === true;
  const timeout = checks && !waitsInCall ? MINUTE : (options.timeout ?? usual);
  if (runOn === 'lambda' && timeout > LAMBDA_TIMEOUT) {
    report(
      `timeout: A task on Lambda may take ${formatDuration(LAMBDA_TIMEOUT)} at most. Leave "runOn" out, and it goes to the workers.`,
    );
  }
  if (options.retryDelay !== undefined && options.retryDelay > (options.maxRetryDelay ?? Infinity))
    report('maxRetryDelay: It is shorter than "retryDelay".');
  return {
    shadow: onlyIfSet(options.shadow),
    allowFailure: onlyIfSet(options.allowFailure),
    dependsOnPast: onlyIfSet(options.dependsOnPast),
    latestOnly: onlyIfSet(options.latestOnly),
    neverStale: onlyIfSet(options.refresh === false),
    verifies: onlyIfSet(options.verify),
    doc: options.doc,
    retries: options.retries ?? 0,
    retryDelay,
    retryBackoff: options.retryBackoff ?? 1,
    maxRetryDelay: options.maxRetryDelay ?? Math.max(DAY, retryDelay),
    timeout,
    priority: options.priority ?? 0,
    onWorkers: onlyIfSet(runOn ? runOn === 'workers' : kind === 'shell' || timeout > FUNCTION_TIMEOUT),
    python: onlyIfSet(pythonFunctionOf(task)),
    waiting: checks ? waitingOf(task, options, report) : undefined,
    awaits:
      kind === 'wait'
        ? awaitedOf(options, isRecord(task.options) ? task.options : {}, zone, report)
        : undefined,
    triggers: kind === 'trigger' ? triggersOf(task, options, report) : undefined,
    reads: options.reads?.length ? options.reads : undefined,
    writes: options.writes?.length ? [...new Set(options.writes)] : undefined,
    needs: kind === 'job' && isRecord(body) ? body.needs : undefined,
    drawsOn: kind === 'job' && isRecord(body) && typeof body.drawsOn === 'string' ? body.drawsOn : undefined,
    pools: Object.keys(options.pools ?? {}).length > 0 ? options.pools : undefined,
    deadline: readDeadline(options.deadline, report),
    on: options.on?.length ? options.on : undefined,
  };
}

function waitingOf({ kind, body }: TaskDefinition, options: Options, report: Report): Waiting {
  const { softFail, timeout, backoff } = options;
  if (kind === 'wait' || kind === 'trigger') return { timeout, softFail };
  const job = kind === 'job' && isRecord(body) ? { every: body.every, maxEvery: body.maxEvery } : {};
  const own = readOptions({ every: timeLimit, maxEvery: timeLimit }, job, report);
  const longest = own.maxEvery ?? Infinity;
  const every = Math.min(options.every ?? own.every ?? (kind === 'job' ? 30 * SECOND : MINUTE), longest);
  const maxEvery = Math.min(options.maxEvery ?? Math.max(every, HOUR), longest);
  if (maxEvery < every) report('maxEvery: It is shorter than "every".');
  return { every, backoff, maxEvery, softFail, timeout: timeout ?? (kind === 'job' ? 12 * HOUR : DAY) };
}

function triggersOf(
  { options: given }: TaskDefinition,
  { dag = '', wait = true }: Options,
  report: Report,
): Triggers {
  if (!isRecord(given) || given.dag === undefined) report('A trigger needs "dag", the DAG to start.');
  return { dag, wait };
}

function awaitedOf(options: Options, given: Record<string, unknown>, zone: string, report: Report): Awaited {
  if (['for', 'until', 'signal', 'dag'].filter((name) => given[name] !== undefined).length !== 1) {
    report('A wait needs exactly one of "for", "until", "signal" and "dag".');
  } else if (given.task !== undefined && given.dag === undefined)
    report('task: It names a task of another DAG, so it needs "dag".');
  const { until, signal, dag, task, window, offset, match } = options;
  if (dag !== undefined) return { dag, task, window, offset, match };
  if (signal !== undefined) return { signal };
  if (until) return { until: 'wall' in until ? { instant: spanOf(until, zone).first } : until };
  return { for: options.for ?? 0 };
}
