import type { Clock } from '../ports/clock.ts';

/** `setTimeout` fires at once past 24 days, and may fire a millisecond early. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const at = Date.now() + ms;
    const arm = (): NodeJS.Timeout =>
      setTimeout(
        () => {
          if (Date.now() >= at) callback();
          else timer = arm();
        },
        Math.min(Math.max(at - Date.now(), 0), LONGEST_TIMER),
      );
    let timer = arm();
    return () => {
      clearTimeout(timer);
    };
  },
};
