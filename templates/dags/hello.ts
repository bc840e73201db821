import { writeFile } from 'node:fs/promises';
import { dag } from 'millrace';

export default dag('hello', { schedule: '@daily', defaults: { retries: 1, retryDelay: '5s' } }, (d) => {
  // A task is handed its interval. What it returns is its output.
  const extract = d.task('extract', (ctx) => [
    { date: ctx.date, city: 'Lisbon', degrees: 21 },
    { date: ctx.date, city: 'Oslo', degrees: 9 },
  ]);

  // Publishing replaces the day's partition whole, so running a day again is safe.
  const load = d.task('load', { after: [extract] }, async (ctx) => {
    const rows = await ctx.output(extract);
    return ctx.publish(`weather/date=${ctx.date}/rows.json`, (path) => writeFile(path, JSON.stringify(rows)));
  });

  // Any program can take part: python, dbt, psql.
  d.shell('report', { after: [load] }, 'echo "Loaded $MILLRACE_DATE: $(cat "$MILLRACE_INPUTS")"');
});
