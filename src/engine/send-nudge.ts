import type { Engine } from './engine.ts';
import { type Nudge, nudgeMessage } from './nudges.ts';

export function nudge(engine: Engine, ...nudges: Nudge[]): Promise<void> {
  return nudges.length > 0 ? engine.nudges.send(nudges.map((one) => nudgeMessage(one))) : Promise.resolve();
}

/** A time before the next tick needs a timer of its own. */
export async function wakeAt(engine: Engine, target: Nudge, due: number | undefined): Promise<void> {
  const delay = (due ?? Infinity) - engine.clock.now();
  if (delay <= engine.timing.tick) await engine.nudges.send([nudgeMessage(target, Math.max(delay, 0))]);
}
