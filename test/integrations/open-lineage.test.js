import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { dag, openLineage } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { serveAnswers } from '../support/http-server.js';

const formats = {
  'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/,
  uuid: /^[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
  uri: (text) => URL.canParse(text),
};
const schema = readFileSync(new URL('../fixtures/open-lineage/run-event.json', import.meta.url), 'utf8');
const validate = new Ajv({ formats }).compile(JSON.parse(schema));
const tools = { secret: async (name) => `value of ${name}\n`, signal: new AbortController().signal };

/** What the callbacks hear of a task that fails once and then succeeds. Each try takes a minute. */
async function eventsOfTwoTries() {
  const events = [];
  const hear = (event) => void events.push(event);
  const on = { 'task.succeeded': hear, 'task.retrying': hear, 'run.succeeded': hear };
  const totals = dag('totals', { schedule: '@daily', on }, (d) => {
    const options = { reads: 'rates', writes: 's3://lake/totals/eu', retries: 1, retryDelay: '5m' };
    d.task('sum', options, async (ctx) => {
      await ctx.sleep('1m');
      if (ctx.try === 1) throw new Error('Not yet.');
    });
  });
  const config = { datasets: { rates: { external: true } } };
  const sim = await simulate([totals], { now: '2024-03-06T00:00Z', config });
  await sim.until('2024-03-06 01:00');
  return events;
}

test('each try is a run with a start and an end, as the published schema has them', async () => {
  const { url, requests } = await serveAnswers();
  const events = await eventsOfTwoTries();
  for (const event of [...events, events[0]]) await openLineage({ url })(event, tools);
  const sent = requests.map(({ body }) => body);
  for (const body of sent) expect(validate(body) || validate.errors).toBe(true);
  expect(validate({ ...sent[0], run: { runId: 'r1' } })).toBe(false);

  const runIds = [...new Set(sent.map(({ run }) => run.runId))];
  expect(
    sent.map((one) => [runIds.indexOf(one.run.runId), one.eventType, one.eventTime.slice(11, 16)]),
  ).toEqual([
    [0, 'START', '00:00'],
    [0, 'FAIL', '00:01'],
    [1, 'START', '00:06'],
    [1, 'COMPLETE', '00:07'],
    [0, 'START', '00:00'],
    [0, 'FAIL', '00:01'],
  ]);
  expect(requests[0].url).toBe('/api/v1/lineage');
  expect(sent[1]).toMatchObject({
    job: { namespace: 'millrace', name: 'totals.sum' },
    inputs: [{ namespace: 'millrace', name: 'rates' }],
    outputs: [{ namespace: 's3://lake', name: 'totals/eu' }],
    run: {
      facets: {
        nominalTime: { nominalStartTime: expect.stringMatching(/^2024-03-05T00:00/) },
        errorMessage: { message: expect.stringContaining('Not yet.') },
      },
    },
  });
});

const bare = {
  id: 'e',
  type: 'task.failed',
  at: '2024-03-06T00:00:00.000Z',
  dag: 'a',
  task: 't',
  interval: null,
};

test('it takes a path, a namespace and a token, and reports a task with no datasets and no interval', async () => {
  const { url, requests } = await serveAnswers();
  await openLineage({ url: `${url}/events`, namespace: 'prod', tokenSecret: 'key' })(bare, tools);
  expect(requests[1]).toMatchObject({
    url: '/events',
    headers: { authorization: 'Bearer value of key' },
    body: { job: { namespace: 'prod' }, inputs: [], outputs: [] },
  });
  expect(validate(requests[1].body) || validate.errors).toBe(true);
});

test('an address that is no URL fails the callback', async () => {
  await expect(openLineage({ url: 'lineage' })(bare, tools)).rejects.toThrow(/url is not an https/);
});
