/**
 * Backfills the sp500 DAG over February 2020 with the millrace command, and prints what it published.
 * State and data go to this folder, or to the one named: node examples/month.js [FOLDER]
 */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';

const here = fileURLToPath(new URL('.', import.meta.url));
const folder = resolve(process.argv[2] ?? here);
const MONTH = ['--from', '2020-02-01', '--to', '2020-02-29'];

function stop(message) {
  console.error(message);
  process.exit(1);
}

/** Returns the command's JSON. Its progress goes straight to the terminal. */
function millrace(...args) {
  console.error(`$ millrace ${args.join(' ')}`);
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(here, '../bin/millrace.js'), ...args, '--json', '--dags', join(here, 'dags')],
    { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] },
  );
  if (status !== 0) stop(`That failed. "npx millrace status sp500" in ${folder} shows the runs.`);
  return JSON.parse(stdout);
}

async function published(connection, table, column, date) {
  const file = join(folder, 'data', table, `date=${date}`, 'data.parquet');
  if (!existsSync(file)) return '-';
  const reader = await connection.runAndReadAll(`SELECT ${column} FROM read_parquet($file)`, { file });
  return reader.getRowsJS()[0][0].toFixed(2);
}

function printRow(date, state, close, average) {
  console.log(`${date.padEnd(12)}${state.padEnd(9)}${close.padStart(8)}${average.padStart(15)}`);
}

mkdirSync(folder, { recursive: true });
millrace('backfill', 'sp500', ...MONTH, '--yes');
const runs = millrace('status', 'sp500', '--limit', '10000').runs.filter(({ date }) =>
  date.startsWith('2020-02'),
);
const [shadow] = millrace('shadows', 'sp500');

const connection = await (await DuckDBInstance.create()).connect();
console.log('\nS&P 500, February 2020, read back from the Parquet files\n');
printRow('DATE', 'RUN', 'CLOSE', '5-DAY AVERAGE');
for (const { date, state } of runs.toSorted((a, b) => a.date.localeCompare(b.date))) {
  const close = await published(connection, 'prices', 'close', date);
  printRow(date, state, close, await published(connection, 'averages', 'average', date));
}
connection.closeSync();
console.log(
  `\nThe shadow task ${shadow.task} has matched the old average in ${shadow.streak} runs in a row.`,
);
