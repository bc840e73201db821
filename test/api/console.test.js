import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { operationsOn } from '../../src/api/operations.ts';
import { outputs } from '../../src/api/outputs.ts';
import { readSource } from '../../src/api/project-files.ts';
import { routes } from '../../src/api/routes.ts';
import { pagesOf } from '../../src/engine/store/page.ts';
import { dag } from '../../src/index.ts';
import { routes as consoleRoutes } from '../../web/api/routes.ts';
import { createProject } from '../support/project.js';
import { serve } from './helpers.js';

const orders = dag(
  'orders',
  { schedule: '@daily', start: '2023-09-10', catchup: 'all', deadline: '2h' },
  (d) => {
    const ready = d.sensor('ready', { every: '10m' }, (ctx) => ctx.now() - ctx.interval.end >= 1_500_000);
    d.task('load', { after: [ready], retries: 1, retryDelay: '1m' }, async (ctx) => {
      await ctx.sleep('1m');
      if (ctx.date === '2023-09-17') throw new Error('No rows');
      return 503;
    });
  },
);

async function served() {
  const server = await serve([orders], {}, '2023-09-11T00:00Z');
  await server.work('2023-09-19T12:00Z');
  return server;
}

test('every operation has a place in the console, but the two that upload files from a project', () => {
  const wanted = Object.entries(routes).filter(([name]) => !['findUploads', 'push'].includes(name));
  expect(consoleRoutes).toEqual(
    Object.fromEntries(wanted.map(([name, { method, path }]) => [name, `${method} ${path}`])),
  );
  const web = new URL('../../web/', import.meta.url);
  const code = readdirSync(web, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('api/'))
    .map((file) => readFileSync(new URL(file, web), 'utf8'))
    .join()
    .replace(/(In|Out)put<[^>]*>/g, '');
  expect(wanted.map(([name]) => name).filter((name) => !code.includes(`'${name}'`))).toEqual([]);
});

test('each read of the console answers as the OpenAPI document says', async () => {
  const { api } = await served();
  const at = { dag: 'orders' };
  const requests = {
    getCaller: {},
    listMistakes: {},
    listScaling: {},
    getGraph: at,
    getGrid: at,
    getCalendar: { ...at, year: 2023 },
    getTimeline: at,
    getTrends: at,
    getOutput: { ...at, task: 'load' },
    matchTasks: { ...at, tasks: 'l.*' },
    checkRange: { ...at, from: '2023-09-01', to: 'soon' },
  };
  for (const [name, request] of Object.entries(requests)) {
    const reply = await api[name](request);
    expect(outputs[name].parse(reply), name).toEqual(reply);
  }
});

test('the grid has every state, and reads no task record', async () => {
  const { engine } = await served();
  const getMany = (keys) => Promise.reject(new Error(`It read ${keys[0].partition}.`));
  const { items, legend, next } = await operationsOn({
    ...engine,
    table: { ...engine.table, getMany },
  }).getGrid({ dag: 'orders', limit: 2 });
  expect(items.map(({ states }) => [...states].map((digit) => legend[parseInt(digit, 36)]))).toEqual([
    ['success', 'success'],
    ['success', 'failed'],
  ]);
  expect(next).toBe('20230916T0000Z');
});

test('a page of the grid does not follow results that are stale on other pages', async () => {
  const chain = dag('d', { schedule: '@daily', start: '2023-08-01', catchup: 'all' }, (d) =>
    d.task('mart', { after: [d.task('raw', () => 1)] }, () => 1),
  );
  const { api, engine, work } = await serve([chain]);
  await work();
  await api.clear({ dag: 'd', from: '2023-08-01', to: '2023-09-17', tasks: 'raw', downstream: false });
  await work('2023-09-19T13:00Z');
  let read = 0;
  const counted = (name) => async (asked) => {
    const rows = await engine.table[name](asked);
    read += [rows].flat().length;
    return rows;
  };
  const table = { get: counted('get'), getMany: counted('getMany'), range: counted('range') };
  const { items } = await operationsOn({ ...engine, table }).getGrid({ dag: 'd', limit: 2 });
  expect(items.map(({ stale }) => stale)).toEqual([
    [],
    [{ reason: 'raw in d (2023-09-17) has changed', tasks: [1] }],
  ]);
  expect(read).toBeLessThan(15);
});

test("a graph is given only as its own DAG's", async () => {
  const { api } = await serve([orders, dag('other', (d) => d.task('t', () => 1))]);
  const { spec } = await api.getDag({ dag: 'other' });
  expect((await api.getGraph({ dag: 'other', spec })).items).toMatchObject([{ id: 't' }]);
  for (const hash of [spec, '0'.repeat(24)])
    await expect(api.getGraph({ dag: 'orders', spec: hash })).rejects.toThrow(`orders has no graph ${hash}.`);
});

test('the timeline and the trends have tries, reschedules and the deadline', async () => {
  const { api } = await served();
  const { items, deadline } = await api.getTimeline({ dag: 'orders', date: '2023-09-17' });
  expect(deadline).toBe('2023-09-18T02:00:00.000Z');
  expect(items[0].tries[0].rescheduledAt).toHaveLength(3);
  expect(items[1].tries.map(({ outcome }) => outcome)).toEqual(['failed', 'failed']);
  const trends = await api.getTrends({ dag: 'orders', tasks: 'load', limit: 2 });
  expect(trends.items.map(({ results }) => results)).toMatchObject([
    [{ tries: 1, seconds: 60 }],
    [{ tries: 2, landedAt: null }],
  ]);
});

test('the pages of the calendar count each interval once, across a clock change', async () => {
  const hourly = dag('hourly', { schedule: '@hourly', timezone: 'Europe/Berlin', startPaused: true }, (d) =>
    d.task('t', () => 1),
  );
  const { api, work } = await serve([hourly], {}, '2024-02-01T00:00Z');
  await api.trigger({ dag: 'hourly', date: '2023-01-01 00:00' });
  await work();
  const days = [];
  for await (const { items } of pagesOf((cursor) => api.getCalendar({ dag: 'hourly', year: 2023, cursor })))
    days.push(...items);
  const missing = (date = '') =>
    days.filter((day) => day.date.startsWith(date)).reduce((sum, day) => sum + day.missing, 0);
  expect(days[0]).toMatchObject({ date: '2023-01-01', runs: { success: 1 }, missing: 23 });
  expect([missing('2023-03-26'), missing('2023-10-29'), missing()]).toEqual([23, 25, 365 * 24 - 1]);
});

test('a graph too large for one reply comes in pages', async () => {
  const ids = Array.from({ length: 5_000 }, (_, at) => `${'界'.repeat(240)}${at}`);
  const { api } = await serve([dag('wide', (d) => ids.forEach((id) => d.task(id, () => 1)))]);
  const pages = [];
  for await (const page of pagesOf((cursor) => api.getGraph({ dag: 'wide', cursor }))) pages.push(page);
  expect(pages).toHaveLength(2);
  expect(pages.flatMap(({ items }) => items.map(({ id }) => id))).toEqual(ids);
});

test.each([
  ['2023-09-31', '2023-09-18', ['from']],
  ['2023-09-18', '2023-09-01', ['to']],
  ['2031-01-01', '2031-01-02', ['from']],
  ['when', 'ever', ['from', 'to']],
])('the range from %s to %s is wrong at %j', async (from, to, ends) => {
  const { api } = await serve([orders]);
  expect(Object.keys((await api.checkRange({ dag: 'orders', from, to })).mistakes)).toEqual(ends);
});

test("only a DAG's own source files are shown", async () => {
  const hidden = ['.env', '.secrets/keys.ts', 'keys.json', 'node_modules/a/index.js', '../outside.ts'];
  const project = createProject(
    Object.fromEntries(['dags/a.ts', 'lib/b.ts', 'dags/other.ts', ...hidden].map((file) => [file, file])),
  );
  symlinkSync(project.path('.env'), project.path('dags/link.ts'));
  const inputs = ['lib/b.ts', 'dags/a.ts', 'dags/link.ts', ...hidden].map(project.path);
  const files = {
    root: project.path(''),
    dags: new Map([['a', { file: 'dags/a.ts', inputs }]]),
    mistakes: [],
  };
  expect(await readSource(files, 'a')).toMatchObject({ files: ['dags/a.ts', 'lib/b.ts'], text: 'dags/a.ts' });
  for (const file of [...hidden, 'dags/link.ts', 'dags/other.ts', 'dags/../.env'])
    await expect(readSource(files, 'a', file)).rejects.toThrow(/is no source file/);
});
