import { expect, test } from 'vitest';
import { httpEndpoint, localFile } from '../../src/index.ts';
import { begin, daily, firstRun } from '../engine/helpers.js';
import { serveAnswers } from '../support/http-server.js';
import { createProject } from '../support/project.js';

async function sense(check) {
  const sim = await begin(
    daily({}, (d) => d.sensor('s', check)),
    { secrets: { token: 'hush-hush' } },
  );
  return async (time) => (await sim.until(`2024-01-02 ${time}`), (await firstRun(sim)).tasks.s);
}

test('a file is found once it is there and large enough', async () => {
  const project = createProject();
  const at = await sense(localFile((ctx) => project.path(`in/${ctx.date}.csv`), { minBytes: 2 }));
  project.write('in/2024-01-01.csv', 'a');
  expect((await at('00:01')).state).toBe('waiting');
  project.write('in/2024-01-01.csv', 'abc');
  expect((await at('00:02')).output).toMatchObject({ path: project.path('in/2024-01-01.csv'), size: 3 });
});

test('an endpoint is awaited through 404, 503, a Retry-After and an answer that is not ready', async () => {
  const json = (ready) => [200, { 'content-type': 'application/json' }, JSON.stringify({ ready })];
  const { url, requests } = await serveAnswers([
    [404],
    [503],
    [429, { 'retry-after': '600' }],
    json(false),
    json(true),
  ]);
  const at = await sense(
    httpEndpoint((ctx) => `${url}/${ctx.date}`, { secret: 'token', until: ({ body }) => body.ready }),
  );
  expect(await at('01:00')).toMatchObject({
    tries: 1,
    endedAt: '2024-01-02T00:13:00.000Z',
    output: { status: 200, body: { ready: true } },
  });
  expect(requests[0]).toMatchObject({ url: '/2024-01-01', headers: { authorization: 'Bearer hush-hush' } });
});

test('a denial is an error, and a huge body is left out', async () => {
  const { url } = await serveAnswers([[403], [200, {}, 'x'.repeat(200_000)]]);
  expect(await (await sense(httpEndpoint(url)))('00:00')).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/403/),
  });
  expect((await (await sense(httpEndpoint(url)))('00:00')).output).toEqual({ status: 200, body: null });
});

test('a server that is not up is "not yet"', async () => {
  const { url, close } = await serveAnswers();
  await close();
  expect(await (await sense(httpEndpoint(url)))('00:00')).toMatchObject({
    state: 'waiting',
    reason: expect.stringMatching(/does not answer/),
  });
});
