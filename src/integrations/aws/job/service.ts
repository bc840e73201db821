/** What a service must say of itself for `awsJob` to run its work. */
import { MINUTE } from '../../../core/time/duration.ts';
import type { Interval } from '../../../dag/context.ts';
import type { JobContext } from '../../../dag/job.ts';
import type { Needs } from './needs.ts';
import type { OptionRules } from './options.ts';
import type { AwsError, Verdict } from './verdict.ts';

export type AnyContext = JobContext<Interval | null>;

export interface AwsClient {
  config: { region(): Promise<string>; credentials(): Promise<unknown> };
  destroy(): void;
}

export interface ClientConfig {
  region?: string;
  maxAttempts?: number;
}

export interface Call<Options, Plan, Client> {
  ctx: AnyContext;
  client: Client;
  plan: Plan & { region: string };
  /** Names one launch. It is the same when that launch is repeated, and no other has it. */
  key: string;
  /** When the try began. */
  since: number;
  /** The second argument of each request. */
  http: { abortSignal: AbortSignal };
  /** Works the options out anew, for a value that is too large to keep in the plan. */
  options: () => Promise<Options>;
}

/** `state` is the service's own word, and `reason` its own explanation. */
export type Status<Output> = { state: string; reason?: string } & (
  | { is: 'going' | 'stopping' | 'failed' }
  /** It was accepted, and then ended for want of room before it did any work. */
  | { is: 'turnedAway' }
  | { is: 'succeeded'; output(): Output | Promise<Output> }
);

export interface Service<Options, Plan, Client, Output> extends OptionRules<Options> {
  /** As in "Athena refused to start the query". */
  title: string;
  noun: string;
  every: string;
  /** What the stack must grant, from the options that are written as plain values. */
  needs(plain: Partial<Options>, isPerRun: (option: keyof Options) => boolean): Partial<Needs> | undefined;
  /** What to launch, as JSON. It is saved, so a repeated launch asks for exactly the same, even after a deploy. */
  plan(options: Options, ctx: AnyContext): Plan & { region?: string };
  /** Loads the SDK, which a process that only reads the DAG then never does. */
  open(config: ClientConfig, plan: Plan): Promise<Client>;
  /**
   * What to do when it is unknown whether a launch went through: `repeat` it, as the service knows its key;
   * `search` for it, and repeat it only if it is not there; or `fail` the try, as nothing can tell.
   */
  inDoubt: 'repeat' | 'search' | 'fail';
  /** For how many milliseconds `find` may miss work that was launched. Default: 30 seconds. */
  hiddenFor?(call: Call<Options, Plan, Client>): number | Promise<number>;
  /** Gives the work's id, or its end if the request waits for that. */
  launch(call: Call<Options, Plan, Client>): Promise<string | Status<Output>>;
  /** For those errors of a launch whose status and name mislead. */
  verdictOf?(error: AwsError): Verdict | undefined;
  /** Absent if the service keeps no record of the work, which is then never without its end. */
  record?: {
    /** The id of the work that has the call's key. It never starts that work. */
    find(call: Call<Options, Plan, Client>): Promise<string | undefined>;
    status(call: Call<Options, Plan, Client>, id: string): Promise<Status<Output>>;
    stop(call: Call<Options, Plan, Client>, id: string): Promise<unknown>;
  };
  /** Its page in the AWS console, if it has one yet. */
  link(plan: Plan & { region: string }, id: string | undefined): string | undefined;
}

/** By how much this machine's clock may be ahead of a service's. AWS refuses a request that is further out. */
export const CLOCK_SKEW = 15 * MINUTE;

export const STOP_REASON = 'Its task was cleared, cancelled or timed out.';

export function consoleUrl(region: string, service: string, page: string): string {
  const host = region.startsWith('cn-')
    ? 'console.amazonaws.cn'
    : region.startsWith('us-gov-')
      ? 'console.amazonaws-us-gov.com'
      : 'console.aws.amazon.com';
  return `https://${host}/${service}/home?region=${region}#${page}`;
}

export function regionIn(arn: string): string | undefined {
  return arn.startsWith('arn:') ? arn.split(':')[3] : undefined;
}

/** The start of a name by which people know the work in a service's list. Its key completes it. */
export function labelOf({ dag, task }: AnyContext): string {
  return `millrace-${`${dag}-${task}`.replace(/[^\w-]+/g, '_').slice(0, 24)}-`;
}

/** What a function or a workflow is handed if the task gives it nothing. */
export function runFacts(ctx: AnyContext): object {
  const { dag, task, run, date, interval, shadow, conf, item, index } = ctx;
  return { dag, task, run, date, interval, shadow, conf, ...(item !== undefined && { item, index }) };
}
