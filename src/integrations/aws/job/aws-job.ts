/** The job that every AWS service shares. A service adds only its requests and the meaning of its states. */
import { InputError, messageOf } from '../../../core/base/errors.ts';
import { writeJson } from '../../../core/base/json.ts';
import { enforceLimit, limits } from '../../../core/base/limits.ts';
import type { Conf, Interval, Later } from '../../../dag/context.ts';
import type { Job } from '../../../dag/job.ts';
import { withClient } from '../with-client.ts';
import { type JobOptions, optionMistakes, optionsFor, plainOptions, templateMistakes } from './options.ts';
import { advance, halt, type Progress, type Turn, whileBusy } from './progress.ts';
import type { AnyContext, AwsClient, Service } from './service.ts';
import { type AwsError, verdictOf } from './verdict.ts';

/** The rest of the state is left for the progress. */
const PLAN_BYTES = limits.stateBytes - 1024;

export type AwsJob<Output, I extends Interval | null, C extends Conf, Item> = Job<
  unknown,
  Output,
  I,
  C,
  Item
>;

export function awsJob<
  Options,
  Plan,
  Client extends AwsClient,
  Output,
  I extends Interval | null,
  C extends Conf,
  Item,
>(
  service: Service<Options, Plan, Client, Output>,
  given: JobOptions<Options, I, C, Item>,
): AwsJob<Output, I, C, Item> {
  const { name } = service;
  const mistakes = [...optionMistakes(service, given), ...templateMistakes(name, given)];
  const isPerRun = (option: keyof Options): boolean =>
    typeof given === 'object' && typeof given[option] === 'function';

  async function start(ctx: AnyContext): Promise<Later> {
    const plan = service.plan(await optionsFor(service, given, ctx), ctx);
    const bytes = Buffer.byteLength(writeJson(plan, 'The request') ?? '');
    enforceLimit(bytes, PLAN_BYTES, `bytes of options for ${name}`, 'Pass the name of a file instead.');
    const leak = await ctx.findSecret(plan, 'The request');
    if (leak)
      throw new InputError(`${leak} Others could read it in ${service.title}. Pass its name instead.`);
    // Asking now fails the try at once on a machine that has no region or no credentials.
    const region = await withClient(await service.open({ region: plan.region }, plan), async ({ config }) => {
      await config.credentials();
      return config.region();
    });
    const state = { ...plan, region, since: ctx.now().getTime() };
    const url = service.link(state, undefined);
    return { ...ctx.later('0s', state), ...(url !== undefined && { remote: { url } }) };
  }

  async function take<Result>(
    act: (turn: Turn<Options, Plan, Client, Output>) => Promise<Result>,
    ctx: AnyContext,
    saved: unknown,
  ): Promise<Result | Later> {
    const state = saved as Plan & Progress;
    // Where the service knows no key, the SDK's own retry could launch the work twice.
    const maxAttempts = service.inDoubt === 'repeat' ? undefined : 1;
    return withClient(await service.open({ region: state.region, maxAttempts }, state), async (client) => {
      const call = {
        ctx,
        client,
        plan: state,
        key: state.turnedAway ? `${ctx.token}-${state.turnedAway}` : ctx.token,
        since: state.since,
        http: { abortSignal: ctx.signal },
        options: () =>
          optionsFor(service, given, ctx).catch((error: unknown) => {
            throw new InputError(messageOf(error));
          }),
      };
      const turn = { service, call, state };
      try {
        return await act(turn);
      } catch (error) {
        if (verdictOf(error as AwsError) !== 'busy') throw error;
        // The next call would not otherwise know that a launch is in doubt.
        const doubted = ctx.inDoubt && state.id === undefined && { doubtedAt: ctx.now().getTime() };
        return whileBusy(turn, messageOf(error), { ...doubted });
      }
    });
  }

  const job: AwsJob<Output, Interval | null, Conf, unknown> = {
    readyMade: true,
    every: service.every,
    waitsInCall: !service.record,
    needs: mistakes.length === 0 ? service.needs(plainOptions(given), isPerRun) : undefined,
    mistakes,
    start,
    check: (ctx, state) => take(advance, ctx, state),
    cancel: (ctx, state) => take(halt, ctx, state),
  };
  return job;
}
