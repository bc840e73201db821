/** A task that brings its own image: one Fargate task for each try. */
import type { Task } from '@aws-sdk/client-ecs';
import { InputError, messageOf } from '../../core/base/errors.ts';
import { MINUTE } from '../../core/time/duration.ts';
import { patience } from '../../core/workers/worker-pool.ts';
import type { Conf, Failure, Interval, Later } from '../../dag/context.ts';
import type { Job, JobContext } from '../../dag/job.ts';
import { SKIP_CODE, SMALLER_ITEMS, variablesOf } from '../../dag/variables.ts';
import { valueFor, type PerRun } from '../per-run.ts';
import { setupMistakes } from '../setup-mistakes.ts';
import { copyContainerLog, lastContainerLines, logPlaceOf } from './container-log.ts';
import {
  CONTAINER_NAME,
  CONTAINER_TAG,
  CONTAINERS_VARIABLE,
  familyOf,
  FARGATE_SIZES,
  type ContainerHome,
  type ContainerSpec,
} from './container-spec.ts';
import { STOP_REASON } from './job/service.ts';
import { type AwsError, isDenial, verdictOf } from './job/verdict.ts';
import { withClient } from './with-client.ts';

const OVERRIDE_CHARACTERS = 8192;
/** How long a stopped container's result waits for a log that cannot be read. */
const LOG_PATIENCE = 10 * MINUTE;
/** ECS reports some throttling and some quotas, its own and EC2's, as an invalid parameter or a client's error. */
const PASSING = /Throttl|LimitExceeded|Rate exceeded|reached the limit/i;
/** AWS took the host away. */
const INTERRUPTIONS = ['TerminationNotice', 'SpotInterruption', 'InfrastructureHealth'];
/** In place of a stop code, for a task that ECS no longer lists. */
const FORGOTTEN = 'Forgotten';
/** ECS is given a partial ARN, and Secrets Manager would take such an ending for the ARN's random part. */
const LIKE_A_WHOLE_ARN = /^(?!arn:).*-[a-z\d]{6}$/i;

export interface ContainerOptions<
  I extends Interval | null = Interval,
  C extends Conf = Conf,
  Item = unknown,
> {
  /** A public image, or one in ECR. */
  image: string;
  /** Default: the image's own. */
  command?: PerRun<readonly string[], I, C, Item>;
  /** In vCPUs, from 0.25 to 16, or in Fargate's units, from 256. Default: 0.25. */
  cpu?: number;
  /** In MB. Default: the least that goes with `cpu`. */
  memory?: number;
  /** From 21 to 200. Default: 20. */
  diskGb?: number;
  /** Default: `x86_64`. */
  architecture?: 'x86_64' | 'arm64';
  env?: PerRun<Readonly<Record<string, string>>, I, C, Item>;
  /** `{ VARIABLE: 'secret name' }` */
  secrets?: Readonly<Record<string, string>>;
}

export interface ContainerResult {
  exitCode: number;
  taskArn: string;
}

interface State {
  /** Each launch needs a token of its own, as a known one gives back the same failure. */
  launches: number;
  /** Saved before a launch. Without it, a cancel knows that there is no task. */
  launching?: boolean;
  task?: { arn: string; at: number; logToken?: string; end?: End };
}

/** How a task ended. It is saved when first seen, as ECS lists a stopped task for only about an hour. */
interface End {
  /** When it was seen, or when its log last gave new lines. */
  at: number;
  stopCode?: string;
  exitCode?: number;
  reason?: string;
}

type AnyContext = JobContext<Interval | null>;
const OPTIONS = ['image', 'command', 'cpu', 'memory', 'diskGb', 'architecture', 'env', 'secrets'];

export function container<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: ContainerOptions<I, C, Item>,
): Job<State, ContainerResult, I, C, Item> {
  const { image, cpu: given = 0.25, diskGb, architecture = 'x86_64', secrets = {} } = options;
  const cpu = given >= 256 ? given / 1024 : given;
  const spec: ContainerSpec = {
    image,
    cpu,
    memory: options.memory ?? (FARGATE_SIZES.get(cpu)?.[0] ?? 0) * 1024,
    diskGb,
    architecture,
    secrets,
  };

  async function launch(ctx: JobContext<I, C, Item>, state: State): Promise<Later | Failure> {
    const { cluster, subnets, securityGroups, publicIp, familyPrefix } = homeOf();
    const [env, words] = [await valueFor(options.env, ctx), await valueFor(options.command, ctx)];
    const leak = await ctx.findSecret({ env, command: words }, 'The container');
    if (leak)
      return ctx.fail(`${leak} Anyone who may describe the task could read it. Pass it in "secrets".`);
    const variables = {
      ...env,
      ...variablesOf(ctx),
      MILLRACE_CONF: JSON.stringify(ctx.conf),
    };
    const environment = Object.entries(variables).map(([name, value]) => ({ name, value }));
    const overrides = {
      containerOverrides: [{ name: CONTAINER_NAME, command: words?.slice(), environment }],
    };
    if (JSON.stringify(overrides).length > OVERRIDE_CHARACTERS) {
      return ctx.fail(
        ctx.item === undefined
          ? `The command, env and conf are more than the ${OVERRIDE_CHARACTERS} characters that ECS takes.`
          : `The command, env, conf and item are more than the ${OVERRIDE_CHARACTERS} characters that ECS takes. ${SMALLER_ITEMS}`,
      );
    }
    const { ECSClient, RunTaskCommand } = await import('@aws-sdk/client-ecs');
    const command = new RunTaskCommand({
      cluster,
      taskDefinition: familyOf(familyPrefix, spec),
      launchType: 'FARGATE',
      clientToken: `${ctx.token}-${state.launches}`,
      networkConfiguration: { awsvpcConfiguration: { subnets, securityGroups, assignPublicIp: publicIp } },
      overrides,
      tags: [{ key: CONTAINER_TAG, value: ctx.token }],
    });
    const launched = (arn: string): Later =>
      ctx.later('5s', { ...state, task: { arn, at: ctx.now().getTime() } });
    try {
      const { tasks = [], failures = [] } = await withClient(new ECSClient(), (ecs) =>
        ecs.send(command, { abortSignal: ctx.signal }),
      );
      if (tasks[0]?.taskArn) return launched(tasks[0].taskArn);
      const reason = `Fargate has no room for it: ${failures[0]?.reason ?? 'no reason was given'}`;
      console.log(reason);
      return {
        ...ctx.later(`${Math.min(15 * 2 ** state.launches, 300)}s`, { launches: state.launches + 1 }),
        reason,
      };
    } catch (error) {
      // The token has launched a task already, with a command or a definition that has changed since.
      const [known] = (error as { resourceIds?: string[] }).resourceIds ?? [];
      if (known) return launched(known);
      if (isRefusal(error as AwsError)) return ctx.fail(`ECS refused to launch it: ${messageOf(error)}`);
      throw error;
    }
  }

  return {
    readyMade: true,
    every: '15s',
    // ECS forgets how a task ended about an hour later.
    maxEvery: '30m',
    needs: { container: spec },
    mistakes: mistakesIn(spec, options),
    start(ctx) {
      homeOf();
      return ctx.later('0s', { launches: 0, launching: true });
    },
    check(ctx, state) {
      if (state.task) return follow(ctx, state, state.task, spec);
      return state.launching ? launch(ctx, state) : ctx.later('0s', { ...state, launching: true });
    },
    async cancel(ctx, state) {
      if (state.task) return stop(ctx, state.task);
      return state.launching ? launch(ctx, state) : undefined;
    },
  };
}

function isRefusal(error: AwsError): boolean {
  // A denial may quote a resource of any name.
  return verdictOf(error) === 'refused' && (isDenial(error) || !PASSING.test(error.message));
}

function homeOf(): ContainerHome {
  const home = process.env[CONTAINERS_VARIABLE];
  if (home === undefined)
    throw new InputError(
      'A container task runs on Fargate, so only a deployed stack can run it. In a test, give it a stub.',
    );
  return JSON.parse(home) as ContainerHome;
}

function mistakesIn(
  { image, cpu, memory, diskGb, architecture, secrets }: ContainerSpec,
  options: object,
): string[] {
  const { command, env = {} } = options as ContainerOptions;
  const sizes = FARGATE_SIZES.get(cpu)?.map((gb) => gb * 1024);
  return [
    ...setupMistakes('container', options, OPTIONS, [[command].flat(), Object.values(env)].flat()),
    !(typeof image === 'string' && /^\S+$/.test(image)) && 'container: It needs an "image".',
    !sizes && `container: cpu must be one of ${[...FARGATE_SIZES.keys()].join(', ')}.`,
    sizes &&
      !sizes.includes(memory) &&
      `container: With ${cpu} vCPUs, memory must be one of ${sizes.join(', ')} MB.`,
    diskGb !== undefined &&
      !(Number.isInteger(diskGb) && diskGb >= 21 && diskGb <= 200) &&
      'container: diskGb must be from 21 to 200.',
    !['x86_64', 'arm64'].includes(architecture) && 'container: architecture must be "x86_64" or "arm64".',
    typeof command === 'string' && 'container: command must be a list, such as ["python", "train.py"].',
    ...Object.values(secrets)
      .filter((name) => LIKE_A_WHOLE_ARN.test(name))
      .map(
        (name) =>
          `container: ECS cannot find the secret "${name}" by its name, which ends in a hyphen and six characters. Rename it, or give its whole ARN.`,
      ),
  ].filter((mistake) => typeof mistake === 'string');
}

/** `unseen` may yet appear. `gone` will not. */
async function describe(
  ctx: AnyContext,
  { arn, at }: NonNullable<State['task']>,
): Promise<Task | 'unseen' | 'gone'> {
  const { ECSClient, DescribeTasksCommand } = await import('@aws-sdk/client-ecs');
  const command = new DescribeTasksCommand({ cluster: homeOf().cluster, tasks: [arn] });
  const { tasks = [] } = await withClient(new ECSClient(), (ecs) =>
    ecs.send(command, { abortSignal: ctx.signal }),
  );
  return tasks[0] ?? (ctx.now().getTime() - at < patience.visibility ? 'unseen' : 'gone');
}

async function follow(
  ctx: AnyContext,
  state: State,
  known: NonNullable<State['task']>,
  spec: ContainerSpec,
): Promise<ContainerResult | Later | Failure | ReturnType<AnyContext['skip']>> {
  const now = ctx.now().getTime();
  const task = known.end ? undefined : await describe(ctx, known);
  if (task === 'unseen') return ctx.later();
  // Asking for a secret is what has it masked.
  for (const name of Object.values(spec.secrets)) await ctx.secret(name);
  const place = logPlaceOf(homeOf().logGroup, known.arn);
  const { logToken, more, trouble } = await copyContainerLog(place, known.logToken, ctx.signal);
  const again = (when: string | undefined, status: string, end?: End): Later => ({
    ...ctx.later(when, { ...state, task: { arn: known.arn, at: known.at, logToken, end } }),
    reason: `Its container is ${status}.`,
  });
  if (task !== undefined && task !== 'gone' && task.lastStatus !== 'STOPPED')
    return again(more ? '0s' : undefined, task.lastStatus ?? 'unknown');
  // Its last lines can reach CloudWatch a moment after it has stopped.
  if (!known.end) return again(more ? '0s' : '5s', 'STOPPED', endOf(task, now));
  const end = logToken === known.logToken ? known.end : { ...known.end, at: now };
  if (more) return again('0s', 'STOPPED', end);
  if (trouble && now - end.at < LOG_PATIENCE)
    return again('15s', 'STOPPED, and its log is still being copied', end);
  if (trouble)
    console.log(
      `The rest of the log is in CloudWatch, in ${place.logGroupName} at ${place.logStreamName}. ${trouble}`,
    );

  const { stopCode = '', exitCode, reason = '' } = end;
  if (stopCode === FORGOTTEN)
    return ctx.fail(
      `ECS no longer knows how the task ${known.arn} ended, as no check ran within an hour of that. If its log shows that it finished, mark the task a success.`,
    );
  // Its exit code says only how it took the SIGTERM.
  if (INTERRUPTIONS.includes(stopCode)) {
    console.log(`AWS stopped the container, so it is launched again. ${reason}`.trim());
    return ctx.later('0s', { launches: state.launches + 1 });
  }
  // So does that of one which a person stopped.
  if (stopCode === 'UserInitiated')
    return ctx.fail(`The container was stopped from outside. ${reason}`.trim());
  if (exitCode === 0) return { exitCode, taskArn: known.arn };
  if (exitCode === SKIP_CODE) return ctx.skip(`The container exited with code ${SKIP_CODE}.`);
  const lines = (await lastContainerLines(place, ctx.signal)).join(' | ');
  const how = exitCode === undefined ? 'did not run' : `exited with code ${exitCode}`;
  return ctx.fail(
    [`The container ${how}.`, reason && reason.replace(/\.?$/, '.'), lines && `Its last lines: ${lines}`]
      .filter(Boolean)
      .join(' '),
  );
}

function endOf(task: Task | 'gone' | undefined, at: number): End {
  if (typeof task !== 'object') return { at, stopCode: FORGOTTEN };
  const { exitCode, reason } = task.containers?.find(({ name }) => name === CONTAINER_NAME) ?? {};
  return { at, stopCode: task.stopCode, exitCode, reason: reason ?? task.stoppedReason };
}

async function stop(ctx: AnyContext, known: NonNullable<State['task']>): Promise<Later | undefined> {
  if (known.end) return undefined;
  const task = await describe(ctx, known);
  if (task === 'gone' || (task !== 'unseen' && task.lastStatus === 'STOPPED')) return undefined;
  if (task !== 'unseen' && task.desiredStatus !== 'STOPPED') {
    const { ECSClient, StopTaskCommand } = await import('@aws-sdk/client-ecs');
    const command = new StopTaskCommand({
      cluster: homeOf().cluster,
      task: known.arn,
      reason: STOP_REASON,
    });
    await withClient(new ECSClient(), (ecs) => ecs.send(command, { abortSignal: ctx.signal }));
  }
  return ctx.later('5s');
}
