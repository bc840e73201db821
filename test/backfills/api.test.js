import { expect, test } from 'vitest';
import { outputs } from '../../src/api/outputs.ts';
import { ChangedError, InputError, NotFoundError } from '../../src/core/base/errors.ts';
import { itemsOf } from '../../src/engine/store/page.ts';
import { deployGraphs } from '../support/deployed-engine.js';
import { serve } from '../api/helpers.js';
import { daily } from '../engine/helpers.js';
import { chain } from './helpers.js';

const request = { dag: 'd', from: '2023-09-01', to: '2023-09-03', conf: { v: 2 }, maxRuns: 150 };
const paused = (calls = [], ids = ['a', 'b']) => daily({ startPaused: true }, chain(calls, ids));

async function start(api, asked = request) {
  return api.confirmBackfill({ ...asked, token: (await api.previewBackfill(asked)).token });
}

test('every backfill operation answers as the OpenAPI document says', async () => {
  const { api, work } = await serve([paused()]);
  const call = async (name, input) => {
    const reply = await api[name](input);
    expect(outputs[name].parse(reply), name).toEqual(reply);
    return reply;
  };
  const { token } = await call('previewBackfill', { ...request, tasks: ['b'], limit: 1 });
  const { id } = await call('confirmBackfill', { ...request, tasks: ['b'], token });
  await call('steerBackfill', { id, action: 'resize', maxRuns: 2 });
  await work();
  await call('listBackfills', {});
  expect(await call('getBackfill', { id })).toMatchObject({
    state: 'success',
    parameters: { conf: { v: 2 }, maxRuns: 2 },
  });
});

test('a confirmation starts its backfill once, however often and whenever it is repeated', async () => {
  const calls = [];
  const { api, work } = await serve([paused(calls)]);
  const confirmation = { ...request, rerun: true };
  confirmation.token = (await api.previewBackfill(confirmation)).token;
  const replies = await Promise.all([1, 2, 3].map(() => api.confirmBackfill(confirmation)));
  await work();
  replies.push(await api.confirmBackfill(confirmation));
  await work();
  expect(new Set(replies.map(({ id }) => id)).size).toBe(1);
  expect(calls).toHaveLength(6);
});

test.each([
  ['the DAG', ({ engine }) => deployGraphs(engine, [paused([], ['a', 'b', 'c'])]), {}],
  ['its history', ({ api }) => api.mark({ dag: 'd', date: request.to, state: 'success' }), {}],
  ['the range', () => undefined, { to: '2023-09-04' }],
  ['the conf', () => undefined, { conf: { v: 3 } }],
  ['runs at once', () => undefined, { maxRuns: 1000 }],
])('a confirmation is sent back if %s changed after the preview', async (_, change, edit) => {
  const server = await serve([paused()]);
  const { token } = await server.api.previewBackfill(request);
  await change(server);
  await expect(server.api.confirmBackfill({ ...request, ...edit, token })).rejects.toThrow(ChangedError);
  expect((await server.api.listBackfills({})).items).toEqual([]);
});

test('a confirmation holds though time passes, and the history changes in ways that leave its work the same', async () => {
  const { api, work } = await serve([paused()]);
  const asked = { ...request, to: '2023-09-30' };
  const { token, taskInstances } = await api.previewBackfill(asked);
  await api.mark({ dag: 'd', date: request.to, state: 'failed' });
  await work('2023-09-25');
  expect(await api.confirmBackfill({ ...asked, token })).toMatchObject({ intervals: 18, taskInstances });
});

test('task instances and backfills come in pages that join up', async () => {
  const { api } = await serve([paused()]);
  await api.mark({ dag: 'd', date: '2023-09-02', tasks: ['a'], state: 'success' });
  const instances = await itemsOf(
    async ({ cursor }) => (await api.previewBackfill({ ...request, cursor, limit: 2 })).instances,
  );
  expect(instances.map(({ date, task }) => date.slice(8) + task)).toEqual([
    '01a',
    '01b',
    '02b',
    '03a',
    '03b',
  ]);
  const ids = [];
  while (ids.length < 5) ids.unshift((await start(api)).id);
  expect(
    (await itemsOf(({ cursor }) => api.listBackfills({ cursor, limit: 2 }))).map(({ id }) => id),
  ).toEqual(ids);
});

test('who asked, and who steered, is recorded', async () => {
  const { api } = await serve([paused()]);
  const { id, who } = await start(api);
  await api.steerBackfill({ id, action: 'pause' });
  expect(who).toContain('tester');
  const entries = (await api.listAudit({})).items.filter(({ action }) => action.includes('backfill'));
  expect(entries.map((entry) => [entry.action, entry.who]).sort()).toEqual([
    ['backfill', who],
    ['pause backfill', who],
  ]);
});

test('a made-up token, cursor, id or action is refused', async () => {
  const { api } = await serve([paused()]);
  const { id } = await start(api);
  await expect(api.confirmBackfill({ ...request, token: 'yes' })).rejects.toThrow(InputError);
  await expect(api.previewBackfill({ ...request, cursor: 'x' })).rejects.toThrow(InputError);
  await expect(api.getBackfill({ id: 'latest' })).rejects.toThrow(NotFoundError);
  await expect(api.steerBackfill({ id, action: 'paws' })).rejects.toThrow('pause');
  await expect(api.steerBackfill({ id, action: 'resize' })).rejects.toThrow('--max-runs');
});
