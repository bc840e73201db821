import type { Conf, Context, Duration, Failure, Interval, Later, Skip } from './context.ts';

export interface JobContext<
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> extends Context<RunInterval, C, Item> {
  /**
   * The same for every call of one try, and for no other. After a crash `start` may be called again,
   * so hand this to the remote service as its idempotency key.
   */
  readonly token: string;
  /** The task's `timeout`. Give the remote service a little more, so that the job ends even if nobody is left to cancel it. */
  readonly timeoutMs: number;
  /** In `start` and `check`: whether the call before this one was cut short or threw, and so may have done more than it saved. */
  readonly inDoubt: boolean;
  /** `return ctx.fail(reason)` says that the job itself has failed. */
  readonly fail: (reason: string) => Failure;
  /** For a value that the service would show to others: a sentence on the secret in it, if any, which calls the value `what`. */
  readonly findSecret: (value: unknown, what: string) => Promise<string | undefined>;
}

type NotYet = Later | false | null | undefined;
type Awaitable<Value> = Value | Promise<Value>;

/** Work that runs elsewhere. It holds no slot between calls. */
export interface Job<
  State = unknown,
  Output = unknown,
  RunInterval extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> {
  /**
   * Launches the job, and returns what leads back to it, as JSON. A throw fails the try, and says that
   * nothing was launched. If that is in doubt, `return ctx.later(when)` to be called again. After a call
   * that was cut short, only `ctx.fail(reason)` says so, and a throw leads to another call.
   */
  start(ctx: JobContext<RunInterval, C, Item>): Awaitable<State | Later | Skip | Failure>;
  /**
   * Returns something truthy, the output, once the job has succeeded, and `ctx.fail(reason)` if it has failed.
   * Otherwise it is checked again. A throw is a failed check, and not a failed job.
   */
  check(ctx: JobContext<RunInterval, C, Item>, state: State): Awaitable<Output | NotYet | Skip | Failure>;
  /** Stops the job, which may have ended already. `return ctx.later(when)` to be called again until it has stopped. */
  cancel(ctx: JobContext<RunInterval, C, Item>, state: State): unknown;
  /** The time between checks, unless the task gives one. Default: `30s`. */
  every?: Duration;
  /** The longest time between checks, whatever the task gives, if the service soon forgets a job that has ended. */
  maxEvery?: Duration;
  /** One call waits for the work itself. So a call is limited and placed as a function task is, and not to a minute. */
  waitsInCall?: boolean;
  /** It starts real work on an outside service, so a simulation wants a stub for it. */
  readyMade?: boolean;
  /** What it needs from the stack, as JSON. It is copied into the DAG's spec, where the construct reads it. */
  needs?: unknown;
  /** The rate pool from which a `later` of its own may draw `units`. */
  drawsOn?: string;
  /** What is wrong with how it was set up. `millrace check` reports these. */
  mistakes?: readonly string[];
}
