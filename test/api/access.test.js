import { request } from 'node:http';
import { expect, test } from 'vitest';
import { remoteOperations } from '../../src/api/client.ts';
import { gatewayHandler } from '../../src/api/gateway.ts';
import { routes } from '../../src/api/routes.ts';
import { dag } from '../../src/index.ts';
import { serve } from './helpers.js';

const hello = dag('hello', (d) => d.task('t', () => 1));

test.each([
  [{ role: 'operator', mayPush: true }, []],
  [{ role: 'operator' }, ['push']],
  [{ role: 'viewer', mayPush: true }, ['POST']],
  [{ role: 'viewer' }, ['POST', 'push']],
  [{}, ['GET', 'POST', 'push']],
])('the caller %j is refused %j', async (rights, refused) => {
  const app = (await serve([hello])).appFor({ name: 'somebody', ...rights });
  for (const { method, path, pushes } of [
    ...Object.values(routes),
    { method: 'GET', path: '/openapi.json' },
  ]) {
    const { status } = await app.request(`/api${path.replace(/\{\w+\}/g, 'hello')}`, { method });
    expect(status === 403, `${method} ${path}`).toBe(refused.includes(pushes ? 'push' : method));
  }
});

test.each([
  [{ jwt: { claims: { email: 'a@example.com', 'cognito:groups': '[viewer operator]' } } }, 200],
  [{ iam: { userArn: 'arn:aws:iam::123456789012:user/a' } }, 200],
  [{ jwt: { claims: { email: 'a@example.com', 'cognito:groups': '[not-operator viewer]' } } }, 403],
  [{ jwt: { claims: { email: 'a@example.com' } } }, 403],
  [undefined, 401],
])('behind API Gateway, %j may pause: %i', async (authorizer, statusCode) => {
  const { engine } = await serve([hello]);
  const path = '/api/dags/hello/pause';
  const requestContext = { domainName: 'api.example.com', http: { method: 'POST', path }, authorizer };
  const event = { version: '2.0', rawPath: path, rawQueryString: '', headers: {}, requestContext };
  expect(await gatewayHandler(engine, () => {})(event)).toMatchObject({ statusCode });
});

test('the loopback server refuses a foreign Host or Origin', async () => {
  const { url, api } = await serve([hello]);
  const { port, hostname } = new URL(url);
  const pause = (headers) =>
    new Promise((resolve) => {
      request(`${url}/api/dags/hello/pause`, { method: 'POST', headers }, (reply) =>
        resolve(reply.resume().statusCode),
      ).end();
    });
  expect(hostname).toBe('127.0.0.1');
  for (const headers of [
    { host: `example.com:${port}` },
    { origin: 'https://example.com' },
    { origin: 'null' },
    { origin: 'http://localhost:1' },
  ]) {
    expect(await pause(headers), JSON.stringify(headers)).toBe(403);
  }
  expect((await api.getDag({ dag: 'hello' })).paused).toBe(false);
  expect(await pause({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
});

test('the client sends nothing in the clear beyond loopback', () => {
  expect(() => remoteOperations('http://example.com', { token: 'secret' })).toThrow(/not the https/);
});
