/** One DAG, with its functions in TypeScript and in Python. `tasks.py` has the twins of these. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dag } from 'millrace';
import { z } from 'zod';

const functions = {
  describes: (ctx) => ({
    ids: [ctx.task, ctx.try, ctx.date, ctx.key, ctx.index, ctx.shadow],
    interval: [ctx.interval.start.getTime(), ctx.interval.end.getTime()],
    conf: ctx.conf,
  }),
  nothing: () => undefined,
  letters: () => ['a', '価格 😀'],
  reads: async (ctx) => [await ctx.output('letters'), (await ctx.output('nothing')) ?? null],
  reads_a_stranger: (ctx) => ctx.output('letters'),
  throws() {
    throw new TypeError('Broken.');
  },
  stumbles(ctx) {
    if (ctx.try === 1) throw new Error('Once.');
    return ctx.try;
  },
  not_json: () => ({ rows: [{ mean: NaN }] }),
  skips: (ctx) => ctx.skip('A holiday.'),
  comes_back: (ctx) => ctx.state ?? ctx.later('1ms', { page: 2 }),
  comes_back_at: (ctx) => ctx.state ?? ctx.later(ctx.now(), 'at'),
  throttled: (ctx) => ctx.state ?? ctx.throttled(0, 'slowed'),
  bad_later: (ctx) => ctx.later('soon'),
  senses: (ctx) => (ctx.state ? ['found'] : ctx.later('1ms', true)),
  lacks: (ctx) => ctx.waitingFor('the export'),
  chooses: () => 'left',
  chooses_badly: () => 'letters',
  secret_length: async (ctx) => (await ctx.secret('token')).length,
  unknown_secret: (ctx) => ctx.secret('other'),
  returns_a_secret: async (ctx) => ({ key: await ctx.secret('token') }),
  async throws_a_secret(ctx) {
    throw new Error(`Refused ${await ctx.secret('token')}`);
  },
  connects: (ctx) => ctx.connection('api'),
  publishes: (ctx) => ctx.publish(`${ctx.dag}/${ctx.task}.txt`, (path) => writeFileSync(path, 'whole')),
  publishes_half: (ctx) =>
    ctx.publish(`${ctx.dag}/half.txt`, (path) => {
      writeFileSync(path, 'half');
      throw new Error('Cut off.');
    }),
  fetches: async (ctx) => [
    readFileSync(await ctx.fetch(await ctx.output('publishes')), 'utf8'),
    (await ctx.fetch(`${ctx.dag}/half.txt`)) ?? null,
  ],
  sleeps: (ctx) => ctx.sleep('1h'),
  item: (ctx) => [ctx.index, ctx.item],
  sibling: (ctx) => ctx.output('first'),
};

const conf = z.object({ region: z.string().default('eu') });

const dagIn = (id, kind, bodyOf) =>
  dag(id, { schedule: '@daily', start: '2024-01-01', end: '2024-01-01', conf }, (d) => {
    const task = (name, options = {}, calls = name, on = d) => on[kind](name, options, bodyOf(calls));
    const plain = `describes nothing reads_a_stranger throws not_json skips comes_back comes_back_at throttled bad_later
      secret_length unknown_secret returns_a_secret throws_a_secret connects publishes publishes_half`;
    for (const name of plain.split(/\s+/)) task(name);
    const letters = task('letters');
    task('reads', { after: [letters, 'nothing'] });
    task('stumbles', { retries: 1, retryDelay: '1ms' });
    task('verified', { verify: (_, output) => output.length === 2 }, 'letters');
    task('refuted', { verify: (_, output) => output.length === 3 }, 'letters');
    task('shadow', { shadow: true }, 'publishes');
    task('fetches', { after: ['publishes', 'publishes_half'], rule: 'all_done' });
    task('sleeps', { timeout: '1s' });
    task('mapped', { each: letters }, 'item');
    d.group('group', { each: letters }, (g) =>
      task('second', { after: task('first', {}, 'item', g) }, 'sibling', g),
    );
    d.sensor('senses', bodyOf('senses'));
    d.sensor('lacks', { timeout: '1s', softFail: true }, bodyOf('lacks'));
    for (const name of ['left', 'right']) task(name, { after: 'chooses' }, 'nothing');
    task('child', { after: 'chooses_badly' }, 'nothing');
    for (const name of ['chooses', 'chooses_badly']) d.branch(name, bodyOf(name));
  });

export default [
  dagIn('typescript', 'task', (name) => functions[name]),
  dagIn('python', 'python', (name) => `tasks.py:${name}`),
];
