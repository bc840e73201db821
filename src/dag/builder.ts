/** The types of what `dag()` hands to the function that declares the tasks. */
import type { Conf, Context, Failure, Interval, Later, Skip } from './context.ts';
import type { Dag } from './definition.ts';
import type { Group, Handle, ItemHandle, Json } from './handle.ts';
import type { Job } from './job.ts';
import type {
  EachOptions,
  GroupOptions,
  JobOptions,
  PythonOptions,
  SensorOptions,
  ShellOptions,
  TaskName,
  TaskOptions,
  TriggerOptions,
  WaitOptions,
} from './options.ts';

type OutputOf<Result> = Json<Exclude<Awaited<Result>, Skip | Later | Failure>>;
type Fits<Result, Verified> = unknown extends Result
  ? unknown
  : [OutputOf<Result>] extends [Verified]
    ? unknown
    : { 'must return what verify takes': Verified };
type Found<Result> = Exclude<OutputOf<Result>, false | null | undefined>;
type Choice = TaskName | readonly TaskName[] | null | undefined | Skip | Later;
type BranchOptions<Options> = Omit<Options, 'shadow' | 'allowFailure'>;
type Command = string | readonly string[];

/** A run of another DAG that a wait has waited for. */
interface AwaitedRun {
  run: string;
  date: string;
  state: 'success' | 'skipped';
}

/** Says that tasks are declared in a group that is mapped over items of a type. */
interface Mapped<Item = unknown> {
  item: Item;
}

type ItemOf<M> = M extends Mapped<infer Item> ? Item : unknown;
type Made<Output, M> = M extends Mapped ? ItemHandle<Output> : Handle<Output>;
type Ctx<I extends Interval | null, C extends Conf, M> =
  M extends Mapped<infer Item>
    ? { readonly output: <Output>(task: ItemHandle<Output>) => Promise<Output> } & Context<I, C, Item>
    : Context<I, C>;

/** The output of a mapped task has `null` for each item that did not succeed. */
type ListHandle<Output> = Handle<(Output | null)[]>;

/** Declares a DAG's tasks. `options` may always be left out. */
export type DagBuilder<I extends Interval | null = Interval, C extends Conf = Conf> = EachBuilder<I, C> &
  TaskBuilder<I, C, undefined> &
  GroupBuilder<I, C, undefined>;

/** Declares the tasks of a mapped group. */
export type ItemBuilder<Item, I extends Interval | null = Interval, C extends Conf = Conf> = TaskBuilder<
  I,
  C,
  Mapped<Item>
> &
  GroupBuilder<I, C, Mapped<Item>>;

type BuilderIn<I extends Interval | null, C extends Conf, M> =
  M extends Mapped<infer Item> ? ItemBuilder<Item, I, C> : DagBuilder<I, C>;

interface GroupBuilder<I extends Interval | null, C extends Conf, M> {
  /** Declares tasks whose ids begin with `id` and a dot. */
  group<Tasks>(id: string, build: (g: BuilderIn<I, C, M>) => Tasks): Group<Tasks>;
  group<Tasks>(id: string, options: GroupOptions, build: (g: BuilderIn<I, C, M>) => Tasks): Group<Tasks>;
}

/** With `each`, a task runs once for each item of a list, and finds its own in `ctx.item`. */
interface EachBuilder<I extends Interval | null, C extends Conf> {
  task<Item, Result>(
    id: string,
    options: EachOptions<Item> &
      (unknown extends Result ? never : TaskOptions<NoInfer<OutputOf<Result>>, I, C, Json<Item>>),
    run: (ctx: Context<I, C, Json<Item>>) => Result,
  ): ListHandle<OutputOf<Result>>;
  task<Item, Result, Verified>(
    id: string,
    options: EachOptions<Item> & TaskOptions<Verified, I, C, Json<Item>>,
    run: ((ctx: Context<I, C, Json<Item>>) => Result) & NoInfer<Fits<Result, Verified>>,
  ): ListHandle<OutputOf<Result>>;
  shell<Output = unknown, Item = unknown>(
    id: string,
    options: EachOptions<Item> & ShellOptions<Output, I, C, Json<Item>>,
    command: Command,
  ): ListHandle<Json<Output>>;
  python<Output = unknown, Item = unknown>(
    id: string,
    options: EachOptions<Item> & PythonOptions<Output, I, C, Json<Item>>,
    call: string,
  ): ListHandle<Json<Output>>;
  branch<Item>(
    id: string,
    options: EachOptions<Item> & BranchOptions<PythonOptions<string[], I, C, Json<Item>>>,
    python: string,
  ): ListHandle<string[]>;
  branch<Item>(
    id: string,
    options: EachOptions<Item> & BranchOptions<TaskOptions<string[], I, C, Json<Item>>>,
    choose: (ctx: Context<I, C, Json<Item>>) => Choice | Promise<Choice>,
  ): ListHandle<string[]>;
  sensor<Item, Result, Verified>(
    id: string,
    options: EachOptions<Item> & SensorOptions<Verified, I, C, Json<Item>>,
    check: (ctx: Context<I, C, Json<Item>>) => Result,
  ): ListHandle<Found<Result>>;
  sensor<Output = unknown, Item = unknown>(
    id: string,
    options: EachOptions<Item> & SensorOptions<Output, I, C, Json<Item>>,
    command: Command,
  ): ListHandle<Json<Output>>;
  job<Item, State, Output, Verified>(
    id: string,
    options: EachOptions<Item> & JobOptions<Verified, I, C, Json<Item>>,
    job: Job<State, Output, I, C, NoInfer<Json<Item>>>,
  ): ListHandle<Found<Output>>;
  /** Each item goes through the group's tasks without waiting for the others. */
  group<Item, Tasks>(
    id: string,
    options: EachOptions<Item> & GroupOptions,
    build: (g: ItemBuilder<Json<Item>, I, C>) => Tasks,
  ): Group<Tasks>;
}

interface TaskBuilder<I extends Interval | null, C extends Conf, M> {
  /** Runs a function. What it returns is the task's output, as JSON; a throw fails the try. */
  task<Result>(id: string, run: (ctx: Ctx<I, C, M>) => Result): Made<OutputOf<Result>, M>;
  task<Result>(
    id: string,
    options: unknown extends Result ? never : TaskOptions<NoInfer<OutputOf<Result>>, I, C, ItemOf<M>>,
    run: (ctx: Ctx<I, C, M>) => Result,
  ): Made<OutputOf<Result>, M>;
  /**
   * TypeScript reads arguments from left to right, so it learns the result of an inline `(ctx) => …`
   * only after `verify`. Give `verify`'s `output` a type, and the result is checked against it.
   */
  task<Result, Verified>(
    id: string,
    options: TaskOptions<Verified, I, C, ItemOf<M>>,
    run: ((ctx: Ctx<I, C, M>) => Result) & NoInfer<Fits<Result, Verified>>,
  ): Made<OutputOf<Result>, M>;
  /**
   * Runs a bash line, or a program with its arguments. It reads its parents' outputs from the file
   * `$MILLRACE_INPUTS`, and may write its own to `$MILLRACE_OUTPUT`. Exit code 99 skips.
   */
  shell<Output = unknown>(id: string, command: Command): Made<Json<Output>, M>;
  shell<Output = unknown>(
    id: string,
    options: ShellOptions<Output, I, C, ItemOf<M>>,
    command: Command,
  ): Made<Json<Output>, M>;
  /** Calls a Python function with `ctx`. Name it as in `'jobs/load.py:main'`, from the project's folder. */
  python<Output = unknown>(id: string, call: string): Made<Json<Output>, M>;
  python<Output = unknown>(
    id: string,
    options: PythonOptions<Output, I, C, ItemOf<M>>,
    call: string,
  ): Made<Json<Output>, M>;
  /** Runs a function that returns the direct children to follow. The others are skipped. */
  branch(id: string, choose: string | ((ctx: Ctx<I, C, M>) => Choice | Promise<Choice>)): Made<string[], M>;
  /** Calls a Python function, named as in `'jobs/route.py:choose'`, that returns the direct children to follow. */
  branch(
    id: string,
    options: BranchOptions<PythonOptions<string[], I, C, ItemOf<M>>>,
    python: string,
  ): Made<string[], M>;
  branch(
    id: string,
    options: BranchOptions<TaskOptions<string[], I, C, ItemOf<M>>>,
    choose: (ctx: Ctx<I, C, M>) => Choice | Promise<Choice>,
  ): Made<string[], M>;
  /** Calls a function until it returns something truthy, which is the output. It holds no slot between checks. */
  sensor<Result>(id: string, check: (ctx: Ctx<I, C, M>) => Result): Made<Found<Result>, M>;
  sensor<Result, Verified>(
    id: string,
    options: SensorOptions<Verified, I, C, ItemOf<M>>,
    check: (ctx: Ctx<I, C, M>) => Result,
  ): Made<Found<Result>, M>;
  /** Runs a command until it exits with 0, or calls a Python function, such as `'jobs/wait.py:ready'`, until it returns something truthy. */
  sensor<Output = unknown>(id: string, command: Command): Made<Json<Output>, M>;
  sensor<Output = unknown>(
    id: string,
    options: SensorOptions<Output, I, C, ItemOf<M>>,
    command: Command,
  ): Made<Json<Output>, M>;
  /** Waits for a time, a signal or another DAG, and runs no code. */
  wait(id: string, options: WaitOptions & { dag: string | Dag }): Made<AwaitedRun[], M>;
  wait<Payload = unknown>(id: string, options: WaitOptions): Made<Json<Payload>, M>;
  /** Starts a run of another DAG, once however often it is tried, and by default waits for it. It holds no slot meanwhile. */
  trigger(id: string, options: TriggerOptions<I, C>): Handle<{ dag: string; run: string; date: string }>;
  /** Starts a remote job and follows it. It is cancelled on a clear, a cancel or a timeout. */
  job<State, Output>(id: string, job: Job<State, Output, I, C, ItemOf<M>>): Made<Found<Output>, M>;
  job<State, Output, Verified>(
    id: string,
    options: JobOptions<Verified, I, C, ItemOf<M>>,
    job: Job<State, Output, I, C, ItemOf<M>>,
  ): Made<Found<Output>, M>;
}
