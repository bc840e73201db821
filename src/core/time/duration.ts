import { InputError } from '../base/errors.ts';
import { limits } from '../base/limits.ts';
import { clip, tidy } from '../base/words.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [names: RegExp, ms: number][] = [
  [/^(ms|msecs?|millis|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const PART = /(\d+(?:\.\d+)?|\.\d+) ?([a-z]+),? ?(?:and )?/giy;
/** ISO 8601, without years and months. */
const ISO = /^P([\d.,]+W)?([\d.,]+D)?(T([\d.,]+H)?([\d.,]+M)?([\d.,]+S)?)?$/i;

/** Milliseconds in a duration such as `90s`, `1h30m`, `2 hours` or `PT10M`. */
export function parseDuration(typed: string): number {
  const text = clip(tidy(typed), 100);
  const refuse = (cause: string): InputError =>
    new InputError(`"${text}" is not a duration: ${cause}. Write it like "90s", "5m" or "1h30m".`);
  if (text === '0') return 0;
  if (/^[\d.]+$/.test(text)) throw refuse('it has no unit');
  if (/^\d+ ?M$/.test(text)) throw refuse('"M" could mean minutes or months');

  if (/^P[^T]*[YM]|\d ?(mo|months?|y|yrs?|years?)\b/i.test(text))
    throw refuse('months and years differ in length, so give days, as in "30d"');
  const clock = /^\d+:\d\d(:\d\d)?$/.exec(text);
  if (clock)
    throw refuse(
      `it is written as on a clock, and may mean "${text.replace(':', 'h').replace(':', 'm')}${clock[1] ? 's' : 'm'}"`,
    );

  const plain = ISO.test(text) ? text.replace(/[PT]/gi, '').replaceAll(',', '.') : text;
  const parts = [...plain.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== plain) {
    throw refuse('it needs a number and a unit');
  }
  let total = 0;
  for (const [, amount, unit = ''] of parts) {
    const known = UNITS.find(([names]) => names.test(unit.toLowerCase()));
    if (!known) throw refuse(`"${unit}" is none of ms, s, m, h, d and w`);
    total += Number(amount) * known[1];
  }
  if (total > limits.durationMs) throw refuse('it is past the limit of ten years');
  return Math.round(total);
}

/** The two largest units of a duration, as in `1h30m`. */
export function formatDuration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)}ms`;
  if (ms < MINUTE) return `${Math.floor(ms / 100) / 10}s`;
  const pair = (large: number, largeName: string, small: number, smallName: string): string => {
    const rest = Math.floor((ms % large) / small);
    return `${Math.floor(ms / large)}${largeName}${rest ? `${rest}${smallName}` : ''}`;
  };
  if (ms < HOUR) return pair(MINUTE, 'm', SECOND, 's');
  return ms < DAY ? pair(HOUR, 'h', MINUTE, 'm') : pair(DAY, 'd', HOUR, 'h');
}

/** A whole number of minutes with nothing left out, as in `1d2h30m`. */
export function formatExactly(ms: number): string {
  const amounts = { d: ms / DAY, h: (ms % DAY) / HOUR, m: (ms % HOUR) / MINUTE };
  return Object.entries(amounts)
    .map(([unit, amount]) => (amount >= 1 ? `${Math.floor(amount)}${unit}` : ''))
    .join('');
}

/** A duration with a direction, such as `-1d` for a day earlier. */
export function parseOffset(typed: string): number {
  const [, sign, length = ''] = /^([+-]?) ?(.*)$/s.exec(tidy(typed)) ?? [];
  return (sign === '-' ? -1 : 1) * parseDuration(length);
}
