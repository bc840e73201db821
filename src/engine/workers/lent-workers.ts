import type { Engine } from '../engine.ts';

/** The sum of the workers that unfinished backfills ask for. */
export const lentWorkers: (engine: Engine) => Promise<number> = () => Promise.resolve(0);

/** The most workers that the pool may now have. */
export async function ceilingOf(engine: Engine): Promise<number> {
  const { max, lendable } = engine.settings.workers;
  return max + Math.min(lendable, await lentWorkers(engine));
}
