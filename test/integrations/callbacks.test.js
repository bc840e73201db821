import { expect, test } from 'vitest';
import { pagerDuty, slack, webhook } from '../../src/index.ts';
import { serveAnswers } from '../support/http-server.js';

const event = {
  id: 'e1',
  type: 'deadline.missed',
  at: '2024-01-02T00:00:00.000Z',
  dag: 'prices',
  run: '20240101T0000Z',
  task: 'load',
  reason: '<!channel> *now* & <https://example.com|here> @here',
  remediation: 'Ask the vendor.',
  url: 'https://console.example/dags/prices',
};
const toolsWith = (secrets) => ({
  secret: async (name) => secrets[name],
  signal: new AbortController().signal,
});

test("Slack gets users' text as plain text, and one link", async () => {
  const { url, requests } = await serveAnswers();
  await slack({ secret: 'hook' })(event, toolsWith({ hook: `${url}/services/T/B/X\n` }));
  expect(requests[0].url).toBe('/services/T/B/X');
  expect(requests[0].body.blocks.map(({ text }) => [text.type, text.text])).toEqual([
    ['plain_text', 'deadline.missed: prices 20240101T0000Z load'],
    ['plain_text', '&lt;!channel&gt; *now* &amp; &lt;https://example.com|here&gt; @here'],
    ['plain_text', 'Ask the vendor.'],
    ['mrkdwn', '<https://console.example/dags/prices|Open in Millrace>'],
  ]);
});

test('long text is cut to what Slack takes, between two entities', async () => {
  const { url, requests } = await serveAnswers();
  await slack({ secret: 'hook' })({ ...event, reason: '<'.repeat(1000) }, toolsWith({ hook: url }));
  expect(requests[0].body.blocks[1].text.text).toBe(`${'&lt;'.repeat(749)}…`);
});

test("PagerDuty gets one key for a deadline's events, and another for any other matter", async () => {
  const { url, requests } = await serveAnswers();
  const changes = [
    { type: 'deadline.at_risk', reason: 'x'.repeat(2000) },
    { id: 'e2' },
    { id: 'e3', type: 'deadline.recovered' },
    { run: '20240102T0000Z' },
    { type: 'task.failed' },
  ];
  for (const change of changes)
    await pagerDuty({ secret: 'key', endpoint: url })({ ...event, ...change }, toolsWith({ key: 'K' }));
  const bodies = requests.map(({ body }) => body);
  expect(
    bodies.map((body) => [body.event_action, body.payload?.severity, body.dedup_key === bodies[0].dedup_key]),
  ).toEqual([
    ['trigger', 'warning', true],
    ['trigger', 'critical', true],
    ['resolve', undefined, true],
    ['trigger', 'critical', false],
    ['trigger', 'error', false],
  ]);
  expect(bodies[0]).toMatchObject({
    routing_key: 'K',
    payload: { source: 'prices' },
    links: [{ href: event.url }],
  });
  expect(bodies[0].payload.summary).toHaveLength(1024);
});

test('a webhook gets the event as it is, with its id and a token', async () => {
  const { url, requests } = await serveAnswers();
  await webhook({ secret: 'hook', tokenSecret: 'token' })(event, toolsWith({ hook: url, token: 'T' }));
  expect(requests).toMatchObject([
    { body: event, headers: { 'idempotency-key': 'e1', authorization: 'Bearer T' } },
  ]);
});

test("a refusal, a redirect or a bad URL throws, and never tells the URL's path", async () => {
  const { url } = await serveAnswers([
    [404, {}, 'Cannot POST /hush'],
    [302, { location: '/login' }],
  ]);
  const post = (hook) => webhook({ secret: 'hook' })(event, toolsWith({ hook }));
  await expect(post(`${url}/hush`)).rejects.toThrow(/answered 404. Cannot POST \/…$/);
  await expect(post(`${url}/hush`)).rejects.toThrow(/answered 302/);
  await expect(post('hush')).rejects.toThrow(/^The secret "hook" is not an https/);
});
