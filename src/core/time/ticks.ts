import { type Cron, type Direction, matchBeyond } from './cron.ts';
import { instantOf, instantsShowing, offsetsAround } from './zone.ts';

/** An hourly schedule follows real time through a clock change. Any other ticks once per wall time. */
function ticksOf(cron: Cron, zone: string, wall: number): number[] {
  return cron.everyHour ? instantsShowing(zone, wall) : [instantOf(zone, wall, 'last')];
}

/**
 * The nearest tick strictly after an instant, or strictly before it. Near a clock change the order
 * of wall times is not the order of instants, so every match that could be nearest is weighed.
 */
export function tickBeyond(cron: Cron, zone: string, instant: number, direction: Direction): number {
  const [behind, ahead] = direction > 0 ? [Math.min, Math.max] : [Math.max, Math.min];
  let nearest = direction * Infinity;
  let wall = instant + behind(...offsetsAround(zone, instant));
  for (;;) {
    wall = matchBeyond(cron, wall, direction);
    for (const tick of ticksOf(cron, zone, wall)) {
      if ((tick - instant) * direction > 0) nearest = behind(nearest, tick);
    }
    const bound = wall - ahead(...offsetsAround(zone, wall));
    if ((bound - nearest) * direction >= 0) return nearest;
  }
}
