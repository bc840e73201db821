import { expect, test } from 'vitest';
import { outputs } from '../../src/api/outputs.ts';
import { routes } from '../../src/api/routes.ts';
import { InputError, NotFoundError } from '../../src/core/base/errors.ts';
import { itemsOf } from '../../src/engine/store/page.ts';
import { wholeRun } from '../../src/engine/queries/run-view.ts';
import { wholeAmendment } from '../../src/engine/commands/amendment.ts';
import { dag } from '../../src/index.ts';
import { serve } from './helpers.js';

const prices = dag('価格', { schedule: '@daily', start: '2023-09-10', catchup: 'all' }, (d) => {
  const load = d.task('load', (ctx) => ({ date: ctx.date, conf: ctx.conf }));
  d.task('candidate', { after: [load], shadow: true, verify: () => true }, () => 1);
  d.task('report', { after: [load] }, () => Promise.reject(new Error('No paper.')));
});
const at = { dag: '価格', date: '2023-09-18' };

test('every operation answers as the OpenAPI document says', async () => {
  const { api, work, url } = await serve([prices]);
  await work();
  const requests = {
    listDags: {},
    getDag: { dag: at.dag },
    listRuns: { dag: at.dag },
    getRun: at,
    getLog: { ...at, task: 'report', coming: false },
    why: { ...at, task: 'report' },
    listComing: { dag: at.dag, limit: 2 },
    listShadows: { dag: at.dag },
    listAudit: {},
    listDatasets: {},
    listStale: {},
    previewRefresh: {},
    clear: { ...at, failed: true },
    cancel: at,
    mark: { ...at, state: 'success', tasks: ['report'] },
    trigger: at,
    pause: { dag: at.dag },
    resume: { dag: at.dag },
  };
  const document = await (await fetch(`${url}/api/openapi.json`)).json();
  for (const [name, request] of Object.entries(requests)) {
    const reply = await api[name](request);
    // Parsing drops what the schema does not know, so this also finds fields that the document lacks.
    expect(outputs[name].parse(reply), name).toEqual(reply);
  }
  // A query holds only text, but a generated client should be handed a boolean.
  const { parameters } = document.paths[routes.getLog.path].get;
  expect(parameters.find(({ name }) => name === 'coming').schema.type).toBe('boolean');
  for (const [name, { path, method }] of Object.entries(routes)) {
    expect(document.paths[path][method.toLowerCase()].operationId).toBe(name);
  }
});

test('a trigger carries its conf to the tasks', async () => {
  const { api, work } = await serve([prices]);
  await api.trigger({ dag: at.dag, date: ' 2023-09-01 00:00+00:00 ', conf: { region: 'eu & "more"' } });
  await work();
  const run = await api.getRun({ dag: at.dag, date: '2023-09-01 00:00+00:00' });
  expect(run.tasks.load.output).toEqual({ date: '2023-09-01', conf: { region: 'eu & "more"' } });
});

test('lists come in pages that join up', async () => {
  const others = ['a', 'b', 'c', 'd'].map((id) => dag(id, (d) => d.task('t', () => 1)));
  const { api, work } = await serve([prices, ...others]);
  await work();
  const inThrees = (name, query) => itemsOf(({ cursor }) => api[name]({ ...query, cursor, limit: 3 }), 9);
  expect((await inThrees('listDags')).map((view) => view.dag)).toEqual(['a', 'b', 'c', 'd', '価格']);
  expect(await inThrees('listAudit')).toHaveLength(5);
  const days = async (name) =>
    (await inThrees(name, { dag: at.dag })).map(({ date }) => Number(date.slice(8)));
  expect(await days('listRuns')).toEqual([18, 17, 16, 15, 14, 13, 12, 11, 10]);
  expect(await days('listComing')).toEqual([19, 20, 21, 22, 23, 24, 25, 26, 27]);
});

test("no page of a run outgrows Lambda's reply", async () => {
  const big = dag('big', (d) => {
    for (let n = 0; n < 8; n++) d.task(`t${n}`, () => `${n}${'"'.repeat(500_000)}`);
  });
  const { api, work } = await serve([big]);
  await api.trigger({ dag: 'big' });
  await work();
  const run = await wholeRun(async (cursor) => {
    const page = await api.getRun({ dag: 'big', cursor });
    expect(JSON.stringify(JSON.stringify(page)).length).toBeLessThan(6_000_000);
    return page;
  });
  expect(Object.values(run.tasks).map(({ output }) => output[0])).toEqual([...'01234567']);
  expect(run.next).toBeUndefined();
});

test('a long range is marked a page at a time', async () => {
  const { api } = await serve([prices]);
  const request = { dag: at.dag, state: 'success', from: '2022-01-01', to: '2022-12-31' };
  expect(await api.mark({ ...request, dryRun: true })).toMatchObject({
    taskInstances: 600,
    progress: { done: 200, total: 365 },
  });
  expect(await wholeAmendment((cursor) => api.mark({ ...request, cursor }))).toMatchObject({
    taskInstances: 365 * 3,
  });
  expect(await itemsOf((page) => api.listRuns({ dag: at.dag, ...page }))).toHaveLength(365);
});

test('each change is audited with who made it, and nothing else is', async () => {
  const { api, work } = await serve([prices]);
  await work('2023-09-19T12:01Z');
  await api.clear({ ...at, dryRun: true });
  await expect(api.clear({ ...at, tasks: 'lod' })).rejects.toThrow('Did you mean "load"?');
  await api.clear({ ...at, tasks: 'load' });
  await api.pause({ dag: at.dag });
  expect((await api.listAudit({})).items).toMatchObject([
    { who: 'tester', action: 'pause', dag: at.dag, at: '2023-09-19T12:01:00.000Z' },
    { who: 'tester', action: 'clear', details: { from: '20230918T0000Z', tasks: 'load', taskInstances: 1 } },
    { action: 'deploy' },
  ]);
});

test.each([
  ['{"date": "03/04/2023"}', 400, /ambiguous/],
  ['{"date": "2023-09-18", "dryrun": true}', 400, /Did you mean "dryRun"/],
  ['{"date": "2023-09-18", "failed": "yes"}', 400, /failed: .*boolean/],
  ["{'date': 1}", 400, /not JSON/, 'body'],
  ['[]', 400, /JSON object/],
  ['{"date": "2020-01-01"}', 404, /has no run/],
  [`{"date": "${'9'.repeat(1_100_000)}"}`, 413, /limit of 1 MB/, 'body'],
])('a bad request gets the one error shape (%#)', async (body, status, message, about) => {
  const { url } = await serve([prices]);
  const response = await fetch(`${url}/api/dags/価格/clear`, { method: 'POST', body });
  expect(response.status).toBe(status);
  expect(await response.json()).toEqual({
    error: { code: expect.any(String), message: expect.stringMatching(message), about },
  });
});

test.each([
  ['trigger', '{"conf": {"id": 12345678901234567891}}', /at conf.id, too large/],
  ['trigger', '{"conf": {"a": 1}, "conf": {}}', /gives conf twice/],
  ['trigger', `{"conf": {"a": ${'['.repeat(1e4)}${']'.repeat(1e4)}}}`, /100 levels/],
  ['trigger', Buffer.from('{"conf": {"a": "é"}}', 'latin1'), /not UTF-8/],
  ['trigger', '{"dag": "other"}', /already gives "dag"/],
  ['clear?dryRun=true', '{"date": "2023-09-18"}', /in the JSON body/],
])('a request that would be changed on its way is refused (%#)', async (path, body, message) => {
  const { url } = await serve([prices]);
  const response = await fetch(`${url}/api/dags/価格/${path}`, { method: 'POST', body });
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringMatching(message),
  ]);
});

test('the client throws the errors that the engine does', async () => {
  const { api } = await serve([prices]);
  await expect(api.getDag({ dag: 'prices/../..' })).rejects.toThrow(NotFoundError);
  await expect(api.trigger({ ...at, conf: [] })).rejects.toThrow(InputError);
});
