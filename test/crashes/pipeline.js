/** A pipeline whose result is the same each time, and the real command that backfills it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { quickEnvironment } from '../support/quick-environment.js';

const BIN = fileURLToPath(new URL('../../bin/millrace.js', import.meta.url));
export const PARENTS = { extract: [], load: ['extract'], count: ['load'], total: ['count'] };

/** `extract` has a log and an output that need blobs. `total` adds to the partition of the day before. */
const DAG = `import fs from 'node:fs';
import { createHash } from 'node:crypto';
import { dag } from 'millrace';

const note = (ctx) => fs.appendFileSync(process.env.JOURNAL, ctx.key + ' ' + ctx.task + '\\n');

export default dag('days', { schedule: '@daily', startPaused: true }, (d) => {
  const extract = d.task('extract', (ctx) => {
    note(ctx);
    const rows = createHash('sha512').update(ctx.date).digest('hex').repeat(5);
    console.log(rows);
    return rows;
  });
  const load = d.task('load', { after: extract }, async (ctx) => {
    note(ctx);
    const rows = await ctx.output(extract);
    return ctx.publish('rows/' + ctx.date, async (path) => {
      for (let part = 0; part < 10; part++) await fs.promises.appendFile(path, rows.repeat(3));
    });
  });
  const count = d.shell('count', { after: load },
    'echo "$MILLRACE_KEY count" >> "$JOURNAL"; tr -cd a < "data/rows/$MILLRACE_DATE" | wc -c > "$MILLRACE_OUTPUT"');
  d.task('total', { after: count, dependsOnPast: true }, async (ctx) => {
    note(ctx);
    const before = await ctx.fetch('total/' + new Date(ctx.interval.start - 1).toISOString().slice(0, 10));
    const total = (before ? Number(fs.readFileSync(before, 'utf8')) : 0) + (await ctx.output(count));
    await ctx.publish('total/' + ctx.date, (path) => fs.writeFileSync(path, String(total)));
    return total;
  });
});
`;

const started = [];

export async function killWhatIsLeft() {
  for (const command of started) command.kill('SIGKILL');
  await Promise.all(started.splice(0).map(({ ended }) => ended));
}

/** The project and its temporary files go in `disk`. The journal of the calls of its tasks may lie elsewhere. */
export function createPipeline(disk, days, journal = join(disk, 'journal')) {
  const [root, temporary] = [join(disk, 'project'), join(disk, 'tmp')];
  for (const folder of [join(root, 'dags'), temporary]) fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(root, 'dags/days.ts'), DAG);
  fs.writeFileSync(journal, '');
  const dates = Array.from({ length: days }, (_, day) =>
    new Date(Date.UTC(2015, 0, 1 + day)).toISOString().slice(0, 10),
  );
  const calls = () => fs.readFileSync(journal, 'utf8').split('\n').slice(0, -1);

  function start(...args) {
    const env = { ...quickEnvironment(), JOURNAL: journal, TMPDIR: temporary };
    const child = spawn(process.execPath, [BIN, ...args], { cwd: root, env });
    const command = { pid: child.pid, said: '', over: false, kill: (signal) => child.kill(signal) };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (command.said += text));
    command.ended = once(child, 'close').then(([code]) => {
      command.over = true;
      return code;
    });
    /** Resolves once `check` holds, or the command has ended. */
    command.until = async (check) => {
      while (!command.over && !check()) await delay(2);
    };
    started.push(command);
    return command;
  }

  return {
    root,
    temporary,
    journal,
    dates,
    calls,
    start,
    backfill: (...args) =>
      start('backfill', 'days', '--from', dates[0], '--to', dates.at(-1), '--yes', ...args),
  };
}
