/** A pipeline whose result is the same each time, and the real command that backfills it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { quickEnvironment } from '../support/quick-environment.js';

const BIN = fileURLToPath(new URL('../../bin/millrace.js', import.meta.url));
export const PARENTS = {
  extract: [],
  load: ['extract'],
  count: ['load'],
  parts: ['extract'],
  total: ['count', 'parts'],
};
/** `parts` has two items. */
export const CALLS_A_DAY = Object.keys(PARENTS).length + 1;

/** `extract` has a log and an output that need blobs. `total` adds to the partition of the day before. */
const DAG = `import fs from 'node:fs';
import { createHash } from 'node:crypto';
import { dag } from 'millrace';

const note = (ctx) => fs.appendFileSync(process.env.JOURNAL, ctx.key + ' ' + ctx.task + '\\n');

export default dag('days', { schedule: '@daily', startPaused: true }, (d) => {
  const extract = d.task('extract', (ctx) => {
    note(ctx);
    const rows = createHash('sha512').update(ctx.date + fs.readFileSync('source', 'utf8')).digest('hex').repeat(5);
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
  const parts = d.python('parts', { each: ['b', 'c'], after: extract }, 'parts.py:count');
  d.task('total', { after: [count, parts], dependsOnPast: true }, async (ctx) => {
    note(ctx);
    const before = await ctx.fetch('total/' + new Date(ctx.interval.start - 1).toISOString().slice(0, 10));
    const total = (before ? Number(fs.readFileSync(before, 'utf8')) : 0) + (await ctx.output(count)) * (await ctx.output(parts))[1];
    await ctx.publish('total/' + ctx.date, (path) => fs.writeFileSync(path, String(total)));
    return total;
  });
});
`;

const PARTS = `import os
def count(ctx):
    with open(os.environ["JOURNAL"], "a") as journal:
        journal.write(f"{ctx.key} parts {ctx.index}\\n")
    return ctx.output("extract").count(ctx.item)
`;

/** The same graph in Airflow's own words. */
const AIRFLOW_DAG = `import hashlib, os, pathlib
from datetime import datetime, timedelta
from airflow.sdk import DAG, get_current_context, task
from airflow.timetables.interval import CronDataIntervalTimetable

def note():
    ti, day = get_current_context()["ti"], get_current_context()["logical_date"]
    with open(os.environ["JOURNAL"], "a") as journal:
        journal.write(f"{day:%Y%m%dT%H%MZ} {ti.task_id} {ti.map_index}\\n")
    return day

def publish(target, text):
    os.makedirs(os.path.dirname(f"data/{target}"), exist_ok=True)
    pathlib.Path(f"data/.{os.getpid()}").write_text(text)
    os.replace(f"data/.{os.getpid()}", f"data/{target}")

with DAG("days", schedule=CronDataIntervalTimetable("@daily", timezone="UTC"), start_date=datetime(2015, 1, 1), is_paused_upon_creation=True):
    @task
    def extract(): return hashlib.sha512(f"{note():%F}".encode()).hexdigest() * 5
    @task
    def load(rows):
        publish(f"rows/{note():%F}", rows * 30)
    @task
    def count(): return pathlib.Path(f"data/rows/{note():%F}").read_text().count("a")
    @task
    def parts(rows, letter): return note() and rows.count(letter)
    @task(depends_on_past=True)
    def total(counted, others):
        day = note()
        before = pathlib.Path(f"data/total/{day - timedelta(days=1):%F}")
        publish(f"total/{day:%F}", str((int(before.read_text()) if before.exists() else 0) + counted * others[1]))
    rows, counted = extract(), count()
    load(rows) >> counted
    total(counted, parts.partial(rows=rows).expand(letter=["b", "c"]))
`;

export const FILES = {
  own: { 'dags/days.ts': DAG, 'parts.py': PARTS, source: 'first' },
  airflow: { 'dags/days.py': AIRFLOW_DAG },
};

const started = [];

export async function killWhatIsLeft() {
  for (const command of started) command.kill('SIGKILL');
  await Promise.all(started.splice(0).map(({ ended }) => ended));
}

/** The project and its temporary files go in `disk`. The journal of the calls of its tasks may lie elsewhere. */
export function createPipeline(disk, days, { journal = join(disk, 'journal'), files = FILES.own } = {}) {
  const [root, temporary] = [join(disk, 'project'), join(disk, 'tmp')];
  for (const folder of [join(root, 'dags'), temporary]) fs.mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(join(root, file), text);
  fs.writeFileSync(journal, '');
  const dates = Array.from({ length: days }, (_, day) =>
    new Date(Date.UTC(2015, 0, 1 + day)).toISOString().slice(0, 10),
  );
  const calls = () => fs.readFileSync(journal, 'utf8').split('\n').slice(0, -1);

  function start(...args) {
    const env = { ...quickEnvironment(), JOURNAL: journal, TMPDIR: temporary, DO_NOT_TRACK: '1' };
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
