import { simulate } from '../../src/testing/index.ts';
import { daily } from '../engine/helpers.js';

export const DECEMBER = { from: '2023-12-01', to: '2023-12-03' };

/** A chain of tasks that note each call in `calls`, and then do their own work, if any. */
export function chain(calls, ids, work = {}, options = {}) {
  return (d) =>
    ids.forEach((id, at) =>
      d.task(id, { after: ids.slice(Math.max(at - 1, 0), at), timeout: '1h', ...options }, (ctx) => {
        calls.push(`${id} ${ctx.date.slice(5)}`);
        return work[id]?.(ctx);
      }),
    );
}

/** The DAG is paused, so only backfills run. */
export const idle = (build, options) =>
  simulate([daily({ startPaused: true }, build)], { now: '2024-01-02', ...options });
export const work = (sim) => sim.until(new Date(sim.now().getTime() + 6 * 3_600_000));

export const ONE_DAY = { from: '2023-12-01', to: '2023-12-01' };
export const YEAR = { from: '2023-01-01', to: '2023-12-31' };
export const workFor = (sim, minutes) => sim.until(new Date(sim.now().getTime() + minutes * 60_000));
export const latest = async (sim) => (await sim.backfills()).at(-1);
export const endings = async (sim) => (await sim.events()).filter(({ type }) => type === 'backfill.ended');

/** A task that takes ten minutes, and counts how many of its calls overlap. */
export function gauge(keyOf = () => '') {
  const running = new Map();
  const meter = {
    most: 0,
    async task(ctx) {
      const key = keyOf(ctx);
      running.set(key, (running.get(key) ?? 0) + 1);
      meter.most = Math.max(meter.most, running.get(key));
      await ctx.sleep('10m').finally(() => running.set(key, running.get(key) - 1));
    },
  };
  return meter;
}
