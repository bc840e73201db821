import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';

const ok = () => undefined;
const job = { start: ok, check: ok, cancel: ok };

test.each([
  [(d) => d.sensor('t', { every: 60 }, ok), /every: .*duration/],
  [(d) => d.sensor('t', { every: '1h', maxEvery: '1m' }, ok), /maxEvery: It is shorter/],
  [(d) => d.sensor('t', { backoff: 0.5 }, ok), /backoff: .*at least 1/],
  [(d) => d.sensor('t', {}, 7), /a function or a command/],
  [(d) => d.wait('t', {}), /exactly one of/],
  [(d) => d.wait('t', { for: '1m', signal: 'go' }), /exactly one of/],
  [(d) => d.wait('t', { signal: 'go', task: 'load' }), /needs "dag"/],
  [(d) => d.wait('t', { until: '25:00' }), /until: /],
  [(d) => d.wait('t', { for: '1m' }, ok), /runs no code/],
  [(d) => d.job('t', { start: ok, check: ok }), /start, check and cancel/],
  [(d) => d.job('t', { softFail: true }, job), /softFail/],
  [(d) => d.task('t', { pools: { warehose: 1 } }, ok), /Did you mean "warehouse"/],
  [(d) => d.task('t', { pools: { warehouse: 9 } }, ok), /could never run/],
  [(d) => d.task('t', { pools: { warehouse: 0 } }, ok), /above 0/],
  [(d) => d.task('t', { on: { 'task.faild': ok } }, ok), /Did you mean "task.failed"/],
  [(d) => d.task('t', { on: { 'run.failed': ok } }, ok), /Give its callback to the DAG/],
  [(d) => d.task('t', { on: { 'task.failed': 'page' } }, ok), /must be a function/],
])('%s is refused', async (build, words) => {
  const config = { pools: { warehouse: { slots: 8 } } };
  await expect(simulate([dag('d', build)], { config })).rejects.toThrow(words);
});

test.each([
  [{ pools: { p: { rate: 5 } } }, /Write \{ slots: 8 \}/],
  [{ connections: { c: { host: 'h' } } }, /needs a type/],
  [{ connections: { c: { type: 'http', password: 'p' } } }, /not kept secret/],
  [{ connections: { c: { type: 'http', auth: { API_KEY: 'p' } } } }, /c\.auth\.API_KEY: .*not kept secret/],
  [{ connections: { c: { type: 'http', client_secret: 'p' } } }, /not kept secret/],
  [{ connections: { c: { type: 'own', url: 'postgres://me:p@db' } } }, /c\.url: .*not kept secret/],
])('the config %j is refused', async (config, words) => {
  await expect(simulate([], { config })).rejects.toThrow(words);
});

test("a connection may name further secrets, a key column, a token's URL and a user", async () => {
  const own = {
    type: 'own',
    signingSecret: 'name',
    key: 'id',
    tokenUrl: 'https://me@host:8/a@b',
    useToken: true,
  };
  await expect(simulate([], { config: { connections: { own } } })).resolves.toBeDefined();
});
