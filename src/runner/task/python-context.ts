/** A task's context, as `python/millrace/context.py` reaches it. */
import type { Later } from '../../dag/context.ts';
import type { Services } from '../sandbox.ts';
import { stagingPath, type AnyContext } from './create-context.ts';

/** A duration or a time, as Python writes them. */
type When = string | { instant: number } | null;

function inMilliseconds(interval: AnyContext['interval']): object | null {
  return interval && { start: interval.start.getTime(), end: interval.end.getTime() };
}

/** The members that are data. */
export function factsOf(ctx: AnyContext): object {
  const { dag, task, run, date, key, conf, item, index, shadow, state, interval } = ctx;
  const updates = ctx.updates.map((one) => ({ ...one, interval: inMilliseconds(one.interval) }));
  return {
    dag,
    task,
    run,
    try: ctx.try,
    date,
    key,
    conf,
    item,
    index,
    shadow,
    state,
    updates,
    interval: inMilliseconds(interval),
  };
}

/** The members that are functions. `unwritten` has the targets of the publishes that no `with` has entered. */
export function lendContext(
  ctx: AnyContext,
  runner: Services,
): { services: object; unwritten: Map<string, string> } {
  const unwritten = new Map<string, string>();
  const timeOf = (when: When): Date | string | undefined =>
    typeof when === 'object' ? (when ? new Date(when.instant) : undefined) : when;
  const plain = ({ at, cause, reason }: Later): object => ({ at, cause, reason });
  const services = {
    output: async (task: string) => JSON.stringify((await ctx.output(task)) ?? null),
    secret: ctx.secret,
    connection: ctx.connection,
    fetch: ctx.fetch,
    fingerprint: (json: string) => ctx.fingerprint(JSON.parse(json)),
    async stage(target: string) {
      const path = await stagingPath(runner, target);
      unwritten.set(path, target);
      return path;
    },
    begin: (path: string) => unwritten.delete(path),
    publish: (target: string, path: string) => runner.publish(target, path),
    later: (when: When) => plain(ctx.later(timeOf(when))),
    throttled: (when: When) => plain(ctx.throttled(timeOf(when))),
    waitingFor: ctx.waitingFor,
    now: () => ctx.now().getTime(),
    sleep: ctx.sleep,
    ...ctx.spot,
  };
  return { services, unwritten };
}
