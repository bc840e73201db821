/** Four DAGs that sum up a vendor's sales: by the hour, by the day, over seven days, and by the month. */
import { readFile, writeFile } from 'node:fs/promises';
import { type Context, dag } from 'millrace';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const march = { start: '2024-03-01', end: '2024-03-31', catchup: 'all' } as const;

/** `2024-03-05T14` for hours, and `2024-03-05` for days. */
function namesOf(from: number, to: number, step: number): string[] {
  return Array.from({ length: (to - from) / step }, (_, at) =>
    new Date(from + at * step).toISOString().slice(0, step === DAY ? 10 : 13),
  );
}

/** Adds up the numbers in some files, and publishes the total. The days before March have none. */
async function total(ctx: Context, target: string, sources: string[]): Promise<number> {
  let sum = 0;
  for (const source of sources) {
    const path = await ctx.fetch(source);
    const lines = path === undefined ? [] : (await readFile(path, 'utf8')).split('\n');
    sum += lines.reduce((subtotal, line) => subtotal + Number(line), 0);
  }
  await ctx.publish(target, (path) => writeFile(path, String(sum)));
  ctx.fingerprint(sum);
  return sum;
}

const daysUntil = ({ interval }: Context, from: number): string[] =>
  namesOf(from, interval.end.getTime(), DAY).map((day) => `days/${day}`);

export default [
  dag('hourly', { schedule: '@hourly', ...march }, (d) =>
    d.task('load', { writes: 'hours' }, (ctx) => {
      const hour = ctx.interval.start.toISOString().slice(0, 13);
      return total(ctx, `hours/${hour}`, [`raw/${hour}`]);
    }),
  ),
  dag('daily', { schedule: '@daily', ...march }, (d) =>
    d.task('sum', { reads: 'hours', writes: 'days' }, (ctx) => {
      const hours = namesOf(ctx.interval.start.getTime(), ctx.interval.end.getTime(), HOUR);
      return total(
        ctx,
        `days/${ctx.date}`,
        hours.map((hour) => `hours/${hour}`),
      );
    }),
  ),
  dag('weekly', { schedule: '@daily', ...march }, (d) =>
    d.task('sum', { reads: { dataset: 'days', window: '7d' }, writes: 'weeks' }, (ctx) =>
      total(ctx, `weeks/${ctx.date}`, daysUntil(ctx, ctx.interval.end.getTime() - 7 * DAY)),
    ),
  ),
  dag('monthly', { schedule: '@monthly', ...march }, (d) =>
    d.task('sum', { reads: 'days', writes: 'months' }, (ctx) =>
      total(ctx, `months/${ctx.date}`, daysUntil(ctx, ctx.interval.start.getTime())),
    ),
  ),
];
