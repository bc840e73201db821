import { expect, test } from 'vitest';
import { z } from 'zod';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { serve } from '../api/helpers.js';
import { begin, daily, FIRST, firstRun } from './helpers.js';

const echo = (d) => void d.task('a', (ctx) => ctx.conf);
const asked = (conf) => dag('d', { conf }, echo);

async function seenWith(schema, conf) {
  const sim = await simulate([asked(schema)]);
  await sim.trigger('d', { conf });
  await sim.until(sim.now());
  return (await firstRun(sim)).tasks.a;
}

const source = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('s3'), bucket: z.string(), prefix: z.string().default('in/') }),
  z.object({ kind: z.literal('url'), url: z.url() }),
]);
const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});
const wide = z.object({
  region: z.enum(['eu', 'us']).default('eu'),
  limit: z.int().min(1).optional(),
  day: z.iso.date().optional(),
  tables: z.array(z.object({ name: z.string(), full: z.boolean().default(false) })).optional(),
  source: source.nullable().optional(),
  tree: Tree.optional(),
  labels: z.record(z.string(), z.object({ text: z.string() })).optional(),
  extra: z.looseObject({ known: z.string().optional() }).optional(),
  strict: z.strictObject({ only: z.string().optional() }).optional(),
});

test.each([
  [{ regoin: 'us' }, 'conf.regoin: There is no such field. Did you mean "region"?'],
  [{ region: 'asia' }, 'conf.region: Expected one of "eu", "us", not "asia".'],
  [
    { limit: 0, day: 'May' },
    'conf.limit: It must be >= 1, and is 0.\nconf.day: Expected the format "date", not "May".',
  ],
  [
    { tables: [{ name: 'a', ful: true }] },
    'conf.tables[0].ful: There is no such field. Did you mean "full"?',
  ],
  [{ tables: [{}] }, 'conf.tables[0].name: It is required.'],
  [{ source: { kind: 's3', bucket: 1 } }, 'conf.source.bucket: Expected a string, not 1.'],
  [
    { source: { kind: 's3', bucket: 'b', prefx: '' } },
    'conf.source.prefx: There is no such field. Did you mean "prefix"?',
  ],
  [{ source: { kind: 'url', url: 'nowhere' } }, 'conf.source.url: Expected the format "uri", not "nowhere".'],
  [
    { source: { kind: 'ftp' } },
    'conf.source: Expected an object whose "kind" is "s3" or an object whose "kind" is "url", not {"kind":"ftp"}.',
  ],
  [
    { tree: { name: 'a', children: [{ name: 2, childs: [] }] } },
    'conf.tree.children[0].childs: There is no such field. Choose from name, children.\nconf.tree.children[0].name: Expected a string, not 2.',
  ],
  [
    { labels: { any: { text: '', txet: '' } } },
    'conf.labels.any.txet: There is no such field. Did you mean "text"?',
  ],
  [{ strict: { onyl: '' } }, 'conf.strict.onyl: There is no such field. Did you mean "only"?'],
  [{ constructor: 1 }, /^conf.constructor: There is no such field/],
])('%j is refused by field, and starts nothing', async (conf, message) => {
  const sim = await simulate([daily({ conf: wide, startPaused: true }, echo)], { now: '2024-01-02' });
  for (const ask of [
    sim.trigger('d', { conf }),
    sim.backfill('d', { from: FIRST.date, to: FIRST.date, conf, dryRun: true }),
  ].map((one) => one.catch((error) => error.message)))
    expect(await ask).toEqual(typeof message === 'string' ? message : expect.stringMatching(message));
  expect(await sim.runs('d')).toEqual([]);
});

test('defaults are stored at any depth, and extra keys pass where the author allows them', async () => {
  const { api, work, url } = await serve([asked(wide)]);
  const conf = { tables: [{ name: 'a' }], source: { kind: 's3', bucket: 'b' }, extra: { more: 1 } };
  await api.trigger({ dag: 'd', conf });
  await work();
  expect((await api.getTask({ dag: 'd', task: 'a' })).tries[0].conf).toEqual({
    region: 'eu',
    tables: [{ name: 'a', full: false }],
    source: { kind: 's3', bucket: 'b', prefix: 'in/' },
    extra: { more: 1 },
  });
  const reply = await fetch(`${url}/api/dags/d/trigger`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"conf":{"tables":[{}]}}',
  });
  expect(reply.status).toBe(400);
  const { about, fields } = (await reply.json()).error;
  expect(about).toBe('conf');
  expect(fields).toEqual([{ path: ['tables', 0, 'name'], message: 'It is required.' }]);
});

test('what JSON Schema cannot say is applied where the code runs', async () => {
  const schema = z.object({
    code: z.string().trim().toUpperCase().length(2),
    word: z.string().regex(/^yes$/i),
    letters: z.string().regex(/^\p{L}+$/u),
    count: z.coerce.number(),
    since: z.coerce.date().transform((date) => date.getUTCFullYear()),
    list: z.preprocess((text) => text.split(','), z.array(z.string())),
    level: z.number().catch(1),
    even: z.number().refine(async (n) => n % 2 === 0, 'It must be even.'),
  });
  const conf = {
    code: ' de ',
    word: 'YES',
    letters: 'é',
    count: '5',
    since: '2020-05-01',
    list: 'a,b',
    level: 'x',
    even: 2,
  };
  expect((await seenWith(schema, conf)).output).toEqual({
    ...conf,
    code: 'DE',
    count: 5,
    since: 2020,
    list: ['a', 'b'],
    level: 1,
  });
  expect(await seenWith(schema, { ...conf, even: 3 })).toMatchObject({
    state: 'failed',
    reason: 'conf.even: It must be even.',
  });
});

const twoSteps = (limit, padding = '') =>
  daily({ conf: z.object({ limit: z.int().default(limit), padding: z.string().default(padding) }) }, (d) => {
    const pause = d.wait('pause', { after: [d.task('a', (ctx) => ctx.conf.limit)], for: '1h' });
    d.task('b', { after: [pause] }, (ctx) => ctx.conf.limit);
  });

test.each(['', 'x'.repeat(1_000)])(
  'a scheduled run keeps its defaults across a deploy, and through a clear',
  async (padding) => {
    const sim = await begin(twoSteps(1, padding));
    await sim.deploy([twoSteps(2, padding)]);
    await sim.until('2024-01-02T02:00');
    await sim.clear('d', { ...FIRST, tasks: 'b' });
    await sim.until('2024-01-03T02:00');
    expect((await sim.runs('d')).map(({ tasks: { a, b } }) => [a.output, b.output, b.tries])).toEqual([
      [1, 1, 2],
      [2, 2, 1],
    ]);
  },
);

test('an active run is joined by the same conf after defaults, or by none', async () => {
  const conf = z.object({ file: z.string(), limit: z.int().default(1) });
  const sim = await simulate([dag('d', { conf }, (d) => void d.wait('a', { for: '1h' }))]);
  await expect(sim.trigger('d')).rejects.toThrow('conf.file: It is required.');
  for (const same of [{ file: 'a' }, { limit: 1, file: 'a' }, undefined])
    await sim.trigger('d', { id: 'x', conf: same });
  await expect(sim.trigger('d', { id: 'x', conf: { file: 'a', limit: 2 } })).rejects.toThrow('another conf');
  expect(await sim.runs('d')).toHaveLength(1);
});

test.each([
  [z.object({ file: z.string() }), 'conf.file: It is required, and the schedule gives no conf.'],
  [z.object({ n: z.number().min(5).default(1) }), 'conf.n: The defaults do not pass the schema.'],
  [z.object({ id: z.string().default(() => crypto.randomUUID()) }), 'A default differs each time'],
  [z.object({ day: z.date().optional() }), 'JSON has no dates'],
  [z.string(), 'must be one of an object'],
  [{ region: 'eu' }, 'conf: Expected a schema'],
  [z.object({ a: z.string().default('x'.repeat(70_000)) }), 'more than the limit of 65,536'],
])('a schema that cannot serve is a mistake (%#)', async (conf, message) => {
  await expect(simulate([daily({ conf })])).rejects.toThrow(message);
});
