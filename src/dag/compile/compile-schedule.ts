import type { DagSpec } from '../../core/graph/spec.ts';
import { WEEKDAYS } from '../../core/time/cron-fields.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { dateOf, eraOf, firstFrom } from '../../core/time/timeline.ts';
import { localDate } from '../../core/time/zone.ts';
import { periodFrom } from '../time/read-period.ts';
import type { OptionsOf, Report } from './read-options.ts';
import type { dagShape } from './shapes.ts';

/** Enough for a yearly schedule to fall on every day of the week. */
const SAMPLE = { from: Date.UTC(2024, 0, 1), dates: 40 };

export function scheduleOf(
  options: OptionsOf<typeof dagShape>,
  given: Record<string, unknown>,
  report: Report,
): Pick<DagSpec, 'schedule' | 'once' | 'onUpdates'> {
  const { schedule, timezone = 'UTC', catchup = 'missed', start, firstRun } = options;
  if (start && firstRun) report('Give "start" or "firstRun", not both.');
  const followed = typeof schedule === 'object' && 'datasets' in schedule;
  if (catchup === 'all' && !followed && given.start === undefined && given.firstRun === undefined) {
    report('catchup: "all" needs "start" or "firstRun", to know where to begin.');
  }
  const first = start ?? firstRun;
  const begin = first && {
    boundary: start ? ('start' as const) : ('end' as const),
    at: spanOf(first, timezone).first,
  };
  const end = options.end && spanOf(options.end, timezone).last;
  if (begin && end !== undefined && end < begin.at) {
    report(`end: ${options.end?.text ?? ''} is before the DAG begins, at ${first.text}.`);
  }
  if (schedule === undefined) return {};
  if (schedule === 'once') return { once: { at: begin?.at } };
  if (followed) {
    const [from, to] = [begin?.at, end].map((at) => (at === undefined ? at : localDate(timezone, at)));
    return { onUpdates: { ...schedule, catchup, from, to } };
  }
  const rhythm = 'cron' in schedule ? schedule : periodFrom(schedule.every, timezone, first);
  return { schedule: { ...rhythm, catchup, begin, end } };
}

/** `skipDays` must skip some of the schedule's dates, and leave some. */
export function skipDaysMistake({ schedule, timezone, datedBy, skipDays }: DagSpec): string | undefined {
  if (skipDays?.length === WEEKDAYS.length) return 'skipDays: It skips every day, so nothing would ever run.';
  if (!schedule || !skipDays) return undefined;
  const timeline = [eraOf(schedule, timezone)];
  const skips = new Set<boolean>();
  let from = schedule.begin?.at ?? SAMPLE.from;
  for (let seen = 0; seen < SAMPLE.dates && skips.size < 2; seen++) {
    const interval = firstFrom(timeline, from, datedBy);
    const date = dateOf(interval, datedBy);
    skips.add(skipDays.includes(new Date(date).getUTCDay()));
    from = Math.max(interval[datedBy], spanOf(parseMoment(date), timezone).last) + 1;
  }
  if (skips.size === 2) return undefined;
  return skips.has(true)
    ? 'skipDays: Every interval is dated on one of these days, so nothing would ever run.'
    : 'skipDays: It does nothing, as no interval is dated on one of these days.';
}
