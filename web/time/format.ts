export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

const DATE = { month: 'short', day: 'numeric' } as const;
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const styles = {
  dated: { year: 'numeric', ...DATE, ...CLOCK, timeZoneName: 'short' },
  clock: CLOCK,
  seconds: { ...CLOCK, second: '2-digit' },
  minute: { ...DATE, ...CLOCK },
  zoned: { ...DATE, ...CLOCK, timeZoneName: 'short' },
  full: { year: 'numeric', ...DATE, ...CLOCK, second: '2-digit', timeZoneName: 'short' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

export type TimeStyle = keyof typeof styles;

/** Making a format takes a hundred times as long as using one. */
const formats = new Map<string, Intl.DateTimeFormat>();

export function formatTime(at: string | number, timeZone: string, style: TimeStyle): string {
  const key = `${style} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat('en-US', { ...styles[style], timeZone });
  formats.set(key, format);
  return format.format(new Date(at));
}

/** Its two largest units, as in `1h 5m`. */
export function formatSpan(ms: number): string {
  if (ms < 0) return `−${formatSpan(-ms)}`;
  if (ms > 0 && ms < 1_000) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${Number((ms / 1_000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1_000);
  const parts = [
    `${Math.floor(seconds / 86_400)}d`,
    `${Math.floor(seconds / 3_600) % 24}h`,
    `${Math.floor(seconds / 60) % 60}m`,
    `${seconds % 60}s`,
  ];
  const first = parts.findIndex((part) => !part.startsWith('0'));
  return parts
    .slice(first, first + 2)
    .filter((part) => !part.startsWith('0'))
    .join(' ');
}

export function formatRelative(at: string, now: number): string {
  const ms = Date.parse(at) - now;
  if (Math.abs(ms) < MINUTE) return ms > 0 ? 'in a moment' : 'just now';
  const span = formatSpan(Math.round(Math.abs(ms) / MINUTE) * MINUTE);
  return ms > 0 ? `in ${span}` : `${span} ago`;
}

const STEPS = [
  0.001, 0.01, 0.05, 0.2, 1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 21_600, 43_200,
];

/** At most `most` times between two others, at a step that a clock would call round. */
export function roundTicks(from: number, to: number, most: number): number[] {
  const least = (to - from) / most;
  const step =
    STEPS.map((seconds) => seconds * 1_000).find((ms) => ms >= least) ?? Math.ceil(least / DAY) * DAY;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}
