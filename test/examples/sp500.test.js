import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CALENDAR_START, LAST_DAY, tradingDaysUpTo } from '../../examples/dags/calendar.ts';
import { checkPrices } from '../../examples/dags/source.ts';
import { quickEnvironment } from '../support/quick-environment.js';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'millrace-example-'));
const newFolder = () => mkdtempSync(join(scratch, "it's-"));
const HOLIDAY = '2020-02-17';

const source = readFileSync(inRepo('node_modules/vega-datasets/data/sp500-2000.csv'), 'utf8')
  .split('\n')
  .slice(1)
  .map((line) => line.split(','))
  .map(([date, ...numbers]) => {
    const [open, high, low, close, , volume] = numbers.map(Number);
    return { date, open, high, low, close, volume };
  });
const february = source.filter(({ date }) => date.startsWith('2020-02'));
const averages = february.slice(4).map(({ date }, at) => ({
  date,
  average: february.slice(at, at + 5).reduce((sum, { close }) => sum + close / 5, 0),
}));
const near = ({ date, average }) => ({ date, average: expect.closeTo(average, 6) });

function node(args, cwd) {
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd, env: quickEnvironment() }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

async function millrace(folder, ...args) {
  const flags = ['--json', '--dags', inRepo('examples/dags')];
  return JSON.parse((await node([inRepo('bin/millrace.js'), ...args, ...flags], folder)).stdout);
}

async function rowsOf(folder, table, columns) {
  const connection = await (await DuckDBInstance.create()).connect();
  const reader = await connection.runAndReadAll(
    `SELECT date::VARCHAR AS date, ${columns} FROM read_parquet($files, hive_partitioning = false) ORDER BY 1`,
    { files: join(folder, 'data', table, '*', '*.parquet') },
  );
  connection.closeSync();
  return reader.getRowObjectsJS();
}

function bytesIn(folder) {
  const data = join(folder, 'data');
  const files = readdirSync(data, { recursive: true }).filter((file) => file.endsWith('.parquet'));
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(data, file), 'base64')]));
}

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe('after a month', () => {
  const month = newFolder();
  let printed;

  function copyOfMonth() {
    const folder = newFolder();
    cpSync(month, folder, { recursive: true });
    return folder;
  }

  beforeAll(async () => {
    const { code, stdout, stderr } = await node([inRepo('examples/month.js'), month]);
    expect(code, stderr).toBe(0);
    printed = stdout;
  });

  test('each trading day has the prices of the source', async () => {
    const rows = await rowsOf(month, 'prices', 'open, high, low, close, volume::DOUBLE AS volume');
    expect(rows).toEqual(february);
  });

  test('each day from the fifth has the average of five trading days', async () => {
    expect(await rowsOf(month, 'averages', 'average')).toEqual(averages.map(near));
  });

  test('the closes and averages are printed', () => {
    for (const { date, average } of averages) {
      const { close } = february.find((row) => row.date === date);
      expect(printed).toMatch(new RegExp(`${date} +success +${close.toFixed(2)} +${average.toFixed(2)}\n`));
    }
  });

  test('the holiday is a skipped run that published nothing', async () => {
    expect((await millrace(month, 'status', 'sp500', '--date', HOLIDAY)).state).toBe('skipped');
    expect(printed).toMatch(new RegExp(`${HOLIDAY} +skipped +- +-\n`));
    expect(Object.keys(bytesIn(month)).filter((file) => file.includes(HOLIDAY))).toEqual([]);
  });

  test('the shadow published the same averages apart, and has a streak', async () => {
    expect(await rowsOf(month, '_shadow/averages', 'average')).toEqual(averages.map(near));
    expect(await millrace(month, 'shadows')).toMatchObject([
      { task: 'average_sql', streak: averages.length, since: averages[0].date, lastFailure: null },
    ]);
  });

  test('a second start prints the same, and a rerun leaves the same bytes', async () => {
    const folder = copyOfMonth();
    expect(await node([inRepo('examples/month.js'), folder])).toMatchObject({ code: 0, stdout: printed });
    const again = ['--from', '2020-02-01', '--to', '2020-02-29', '--rerun', '--yes'];
    expect(await millrace(folder, 'backfill', 'sp500', ...again)).toMatchObject({
      state: 'success',
      taskInstances: 95,
    });
    expect(bytesIn(folder)).toEqual(bytesIn(month));
  });

  test('a backfill with an earlier firstDay extends the lake, and fills in its first averages', async () => {
    const folder = copyOfMonth();
    const range = ['--from', '2020-01-28', '--to', '2020-02-06', '--conf', '{"firstDay": "2020-01-28"}'];
    await millrace(folder, 'backfill', 'sp500', ...range, '--rerun', '--yes');
    expect((await rowsOf(folder, 'averages', 'average')).map(({ date }) => date)).toEqual(
      february.map(({ date }) => date),
    );
  });

  test('a shadow that disagrees loses its streak, and the run still succeeds', async () => {
    const folder = copyOfMonth();
    const partition = (date) => join(folder, `data/prices/date=${date}/data.parquet`);
    cpSync(partition('2020-02-03'), partition('2020-02-27'));
    const day = ['--date', '2020-02-28', '--tasks', 'average_sql', '--yes'];
    expect((await millrace(folder, 'clear', 'sp500', ...day)).results).toMatchObject([{ state: 'success' }]);
    expect(await millrace(folder, 'shadows')).toMatchObject([
      { streak: 0, lastFailure: { date: '2020-02-28', reason: expect.stringContaining('the old one is') } },
    ]);
  });

  test('a day that runs too early names the hole, and is right once the hole is filled', async () => {
    const folder = newFolder();
    const average = 'averages/date=2020-02-07/data.parquet';
    const early = await millrace(folder, 'run', 'sp500', '--date', '2020-02-07');
    expect(early.tasks.average).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('2020-02-06'),
    });
    expect(existsSync(join(folder, 'data', average))).toBe(false);

    for (const day of ['06', '05', '04', '03'])
      await millrace(folder, 'run', 'sp500', '--date', `2020-02-${day}`);
    await millrace(folder, 'clear', 'sp500', '--date', '2020-02-07', '--failed', '--yes');
    expect(Object.keys(bytesIn(folder))).toContain(average);
    expect(bytesIn(month)).toMatchObject(bytesIn(folder));
  });
});

test('the calendar has exactly the days of the source', () => {
  const dates = source.map(({ date }) => date).filter((date) => date >= CALENDAR_START);
  expect(tradingDaysUpTo(LAST_DAY, Infinity, CALENDAR_START)).toEqual(dates);
});

test('the check passes every day of the calendar, and refuses bad rows', () => {
  for (const row of source.filter(({ date }) => date >= CALENDAR_START))
    expect(checkPrices(row.date, [row])).toBe(row);
  const [row] = february;
  expect(() => checkPrices(row.date, [])).toThrow('0 rows');
  expect(() => checkPrices(row.date, [row, row])).toThrow('2 rows');
  expect(() => checkPrices(row.date, [{ ...row, volume: null }])).toThrow('missing');
  expect(() => checkPrices(row.date, [{ ...row, close: row.high + 1 }])).toThrow('outside');
});

test('the example passes the type checker', async () => {
  const tsc = inRepo('node_modules/.bin/tsc');
  expect(await node([tsc, '-p', inRepo('examples')])).toMatchObject({ code: 0, stdout: '' });
});
