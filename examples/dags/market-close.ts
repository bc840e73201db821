import { readFile, writeFile } from 'node:fs/promises';
import { dag } from 'millrace';

const incoming = (date: string): string => `incoming/equities-${date}.csv`;

// "Daily starting Tuesday 19 September 2023, between 5:30 and 7:30 PM New York time."
export default dag(
  'market_close',
  {
    description: "The day's closing prices, from a vendor's file, by 7:30 PM in New York.",
    schedule: '30 17 * * *',
    timezone: 'America/New_York',
    firstRun: '2023-09-19',
    datedBy: 'end',
    deadline: {
      by: '19:30',
      remediation:
        'Ask the vendor for equities-{date}.csv. If {task} has failed by then, clear {dag} for {date}.',
      alarm: true,
    },
  },
  (d) => {
    // It waits well past the deadline, so that a late file is loaded with nobody's help.
    const file = d.sensor('source_file', { every: '1m', timeout: '6h' }, async (ctx) => {
      return (await ctx.fetch(incoming(ctx.date))) !== undefined;
    });

    d.task('load', { after: [file], retries: 2, retryDelay: '5m' }, async (ctx) => {
      const source = await ctx.fetch(incoming(ctx.date));
      if (source === undefined) throw new Error(`${incoming(ctx.date)} is gone.`);
      const [header, ...rows] = (await readFile(source, 'utf8')).trim().split(/\r?\n/);
      if (header !== 'symbol,close' || rows.length === 0)
        throw new Error(`${incoming(ctx.date)} needs the header "symbol,close" and at least one row.`);
      const lines = [`date,${header}`, ...rows.map((row) => `${ctx.date},${row}`), ''];
      await ctx.publish(`closes/date=${ctx.date}/data.csv`, (tmp) => writeFile(tmp, lines.join('\n')));
      return rows.length;
    });
  },
);
