/** A project that spills a marker secret in every way that we know, and the search for what it has spilled. */
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Every marker holds one of these, which no encoding but base64 and hex changes. */
const [HEAD, TAIL] = ['Zq7Marker9xHead', 'Zq7Marker9xTail'];

/**
 * It grants one OAuth client a token. It refuses every other request and quotes it. A bearer token is also
 * quoted just where a message might be cut short.
 */
export async function startEcho() {
  const heard = [];
  const server = createServer(async (request, response) => {
    const sent = [request.url, request.headers.authorization, await readText(request)].join(' ');
    heard.push(sent);
    if (sent.includes(`Basic ${btoa('let-in')}`))
      return response.end(JSON.stringify({ access_token: `oauth${HEAD}.${TAIL}` }));
    const secret = /Bearer (.*?Tail)/.exec(sent)?.[1] ?? '';
    const filler = '.'.repeat(request.url.includes('/api/') ? 480 : 180);
    response.writeHead(400, { connection: 'close' }).end(`${filler}${secret} Refused ${sent}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, heard };
}

export const secretsFor = ({ url }) => ({
  PLAIN: `${HEAD} ä'"\\/+&?>~${TAIL}`,
  TOKEN: `dapi${HEAD}-${TAIL}`,
  DOCUMENT: JSON.stringify({ username: 'loader', password: `${HEAD}.1` }),
  DATABASE: `postgres://loader:${HEAD}%402@db/warehouse`,
  HOOK: `${url}/hooks/${HEAD}?token=${TAIL}`,
});

const DAG = String.raw`import { dag, httpEndpoint, pagerDuty, webhook } from 'millrace';
import { databricks } from 'millrace/databricks';
const spellings = (text) => {
  const bytes = (before = '', after = '') => Buffer.from(before + text + after);
  return [
    text, JSON.stringify(text), encodeURI(text), encodeURIComponent(text), new URLSearchParams({ text }).toString(),
    new URL('https://host/?' + text).href, bytes().toString('hex'), bytes().toString('base64url'),
    ...['', 'a:', 'ab:', 'abc:'].map((user) => bytes(user, '\n').toString('base64')),
  ];
};
const spill = async ({ secret }) => spellings(await secret('PLAIN'));
const fail = async (tools) => { throw new Error('Spilled ' + (await spill(tools)).join(' '), { cause: await spill(tools) }); };
const remote = (connection) => databricks({ connection, job: 1 });
export default dag('spills', { on: { 'run.failed': fail } }, (d) => {
  d.task('prints', async (ctx) => {
    for (const text of await spill(ctx)) console.log(text, { text });
    for (const letter of await ctx.secret('PLAIN')) process.stdout.write(letter);
    console.error('.'.repeat(2000));
  });
  d.task('returns', async (ctx) => ({ [await ctx.secret('PLAIN')]: await spill(ctx) }));
  d.task('short', (ctx) => ctx.secret('PLAIN'));
  d.task('throws', { on: { 'task.failed': webhook({ secret: 'HOOK', tokenSecret: 'TOKEN' }) } }, fail);
  d.task('skips', async (ctx) => ctx.skip((await spill(ctx)).join()));
  d.branch('chooses', { on: { 'task.failed': pagerDuty({ secret: 'TOKEN', endpoint: 'ECHO' }) } }, (ctx) => ctx.secret('PLAIN'));
  d.task('left', { after: 'chooses' }, () => {});
  d.task('parts', async (ctx) => [
    JSON.parse(await ctx.secret('DOCUMENT')).password,
    decodeURIComponent(new URL(await ctx.secret('DATABASE')).password),
  ]);
  d.shell('shell', { secrets: ['PLAIN', 'TOKEN'] }, 'set -x; env; echo "$PLAIN" | base64; echo "$PLAIN$TOKEN" > "$MILLRACE_OUTPUT"');
  d.shell('python', { secrets: ['PLAIN'] }, ['python3', '-c',
    'import json, os, urllib.parse as u; s = os.environ["PLAIN"]; print([s], json.dumps(s), u.quote(s), u.quote_plus(s)); raise KeyError(s)']);
  d.sensor('saves', async (ctx) => ctx.state ?? { ...ctx.later('0s', await spill(ctx)), reason: await ctx.secret('PLAIN') });
  d.task('fetches', async (ctx) => fetch('http://me:' + (await ctx.secret('TOKEN')) + '@127.0.0.1/'));
  d.sensor('polls', httpEndpoint((ctx) => ctx.secret('HOOK'), { secret: 'TOKEN' }));
  d.job('personal', remote('personal'));
  d.job('client', remote('client'));
  d.job('granted', remote('granted'));
});`;

export const projectFor = (echo) => ({
  '.env': Object.entries(secretsFor(echo))
    .map(([name, value]) => `${name}=\`${value}\`\n`)
    .join(''),
  'dags/spills.ts': DAG.replace('ECHO', echo.url),
  'millrace.config.ts': `export default { connections: {
    personal: { type: 'databricks', host: '${echo.url}', secret: 'TOKEN' },
    client: { type: 'databricks', host: '${echo.url}', secret: 'TOKEN', clientId: 'client' },
    granted: { type: 'databricks', host: '${echo.url}', secret: 'TOKEN', clientId: 'let-in' },
    own: { type: 'own', secret: 'PLAIN', test: async ({ secret }, tools) => { throw new Error(await tools.secret(secret)); } },
  } };`,
});

/** What each task comes to, which shows that each has got as far as its secret. */
export const STATES = {
  ...Object.fromEntries(['returns', 'short', 'parts', 'saves'].map((task) => [task, 'failed'])),
  prints: 'success',
  ...Object.fromEntries(
    ['throws', 'chooses', 'shell', 'python', 'fetches', 'polls', 'personal', 'client', 'granted'].map(
      (task) => [task, 'failed'],
    ),
  ),
  skips: 'skipped',
  left: 'upstream_failed',
};

/** The last of the three follows the run's end. */
export async function haveCallbacksFailed(api) {
  const deliveries = (await api.listEvents({})).items.flatMap((item) => item.deliveries);
  return deliveries.filter(({ log, reason }) => log && reason).length === 3;
}

/** All that the API tells of the run and its callbacks, and of a test of the connection `own`. */
export async function askApi(api, id, untilTested) {
  const run = { dag: 'spills', id };
  const test = await api.testConnection({ name: 'own' });
  const tested = await untilTested(async () => {
    const now = await api.getConnectionTest({ name: 'own', id: test.id });
    return now.state === 'failed' && now;
  });
  const events = await api.listEvents({});
  const replies = [
    tested,
    events,
    await api.getRun(run),
    await api.listConnections({}),
    await api.listAudit({}),
  ];
  for (const task of Object.keys(STATES)) {
    for (const operation of ['getTask', 'why', ...(task === 'left' ? [] : ['getLog'])])
      replies.push(await api[operation]({ ...run, task }));
  }
  for (const { log } of events.items.flatMap(({ deliveries }) => deliveries))
    if (log) replies.push(await api.getCallbackLog({ id: log }));
  return JSON.stringify(replies);
}

/** It shares nothing with the masker: it decodes whatever could be base64 or hex, and looks for a piece of a marker. */
export function leaksIn(text) {
  const isMarked = (plain) => plain.includes('Zq7Marker');
  const decodings = (word) => [
    word,
    ...[0, 1, 2, 3].map((skip) => Buffer.from(word.slice(skip), 'base64').toString('latin1')),
    ...(word.match(/[\da-f]{16,}/gi) ?? []).flatMap((hex) =>
      [0, 1].map((skip) => Buffer.from(hex.slice(skip), 'hex').toString('latin1')),
    ),
  ];
  return [...new Set(text.match(/[\w+/-]{9,}/g))].filter((word) => decodings(word).some(isMarked));
}

export function textUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .map((file) => join(folder, file))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, 'latin1'))
    .join();
}
