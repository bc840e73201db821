import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { begin, daily, FIRST } from './helpers.js';

const range = (length) => [...Array(length).keys()];
const failing = () => {
  throw new Error('bad file');
};

/** Starts one run, named `r`, and gives it a day. */
async function start(build, { config, until = '2024-01-02', ...options } = {}) {
  const sim = await simulate([dag('d', options, build)], { now: '2024-01-01', config });
  await sim.trigger('d', { id: 'r' });
  await sim.until(until);
  const later = (minutes = 600) => sim.until(new Date(sim.now().getTime() + minutes * 60_000));
  const run = async () => (await sim.runs('d'))[0];
  const tasks = async () => (await run()).tasks;
  const states = async () =>
    Object.fromEntries(Object.entries(await tasks()).map(([id, { state }]) => [id, state]));
  const ask = async (verb, ...args) => {
    const answer = await sim[verb]('d', ...args.slice(0, -1), { id: 'r', ...args.at(-1) });
    await later();
    return answer;
  };
  return { sim, later, run, tasks, states, ask };
}

/** Counts the tries that run at once. */
function meter() {
  const seen = { now: 0, most: 0 };
  const work = async (ctx) => {
    seen.most = Math.max(seen.most, ++seen.now);
    await ctx.sleep(`${1 + (ctx.index % 7)}s`);
    seen.now--;
  };
  return { seen, work };
}

describe('a mapped task', () => {
  test('gives its outputs in the order of the list, whichever item ends first', async () => {
    const { tasks } = await start((d) => {
      const list = d.task('list', () => range(600).map((n) => ({ n })));
      const load = d.task('load', { each: list }, async (ctx) => {
        await ctx.sleep(`${1 + ((ctx.index * 37) % 11)}s`);
        return [ctx.item.n, ctx.index, ctx.task, ctx.run].join();
      });
      d.task('count', { after: load }, async (ctx) => (await ctx.output(load)).length);
    });
    const { load, count } = await tasks();
    expect(load).toMatchObject({ state: 'success', items: { total: 600, success: 600 } });
    expect(load.output).toEqual(range(600).map((n) => `${n},${n},load,r`));
    expect(count.output).toBe(600);
  });

  test.each([
    [undefined, 'failed'],
    [1, 'failed'],
    [2, 'success'],
    ['19%', 'failed'],
    [' 20 %', 'success'],
  ])('with two failures in ten and tolerate %j, is %s', async (tolerate, state) => {
    const { tasks, run, sim } = await start((d) =>
      d.task('load', { each: range(10), tolerate }, (ctx) => (ctx.item % 5 === 1 ? failing() : ctx.item)),
    );
    const { load } = await tasks();
    expect(load).toMatchObject({ state, items: { total: 10, success: 8, failed: 2 } });
    expect((await run()).state).toBe(state);
    if (state === 'success') expect(load.output).toEqual([0, null, 2, 3, 4, 5, null, 7, 8, 9]);
    else expect(load.reason).toMatch(/^2 of 10 items failed.*: items 1, 6/);
    const failures = (await sim.events()).filter(({ type }) => type === 'task.failed');
    expect(failures).toHaveLength(state === 'failed' ? 1 : 0);
  });

  test.each([
    ['an empty list', () => [], 'success', 'success'],
    ['a skip', (ctx) => ctx.skip(), 'skipped', 'skipped'],
    ['a failure', failing, 'upstream_failed', 'upstream_failed'],
    ['no list', () => ({ files: [] }), 'failed', 'upstream_failed'],
  ])('after %s, whatever its rule', async (_, list, first, second) => {
    const { states } = await start((d) => {
      const load = d.task('load', { each: d.task('list', list), rule: 'all_done' }, () => 1);
      d.task('check', { each: load }, () => 1);
    });
    expect(await states()).toMatchObject({ load: first, check: second });
  });

  test.each([
    [() => 'a.csv', /"each" needs a list, and the output of "list" is "a.csv"/],
    [() => undefined, /is nothing/],
    [() => range(100_001), /100,001 items in the output of "list" is more than the limit of 100,000/],
  ])('fails with the cause if its list is none, or too long', async (list, cause) => {
    const { tasks, sim } = await start((d) => d.task('load', { each: d.task('list', list) }, () => 1));
    expect((await tasks()).load.reason).toMatch(cause);
    expect((await sim.why('d', { task: 'load' })).reason).toMatch(cause);
  });

  test('is skipped only if every item is', async () => {
    const { tasks } = await start((d) => {
      d.task('all', { each: [1, 2] }, (ctx) => ctx.skip());
      d.task('one', { each: [1, 2] }, (ctx) => (ctx.index ? ctx.skip() : 'a'));
    });
    expect(await tasks()).toMatchObject({ all: { state: 'skipped' }, one: { output: ['a', null] } });
  });

  test('retries each item by itself, and says which', async () => {
    const { tasks, sim } = await start((d) =>
      d.task('load', { each: [1, 3, 2], retries: 2 }, (ctx) => (ctx.try < ctx.item ? failing() : ctx.try)),
    );
    expect((await tasks()).load.output).toEqual([1, 3, 2]);
    const retries = (await sim.events()).filter(({ type }) => type === 'task.retrying');
    expect(retries.map(({ run, task, reason }) => `${run} ${task} ${reason.slice(0, 6)}`).sort()).toEqual([
      'r load Item 1',
      'r load Item 1',
      'r load Item 2',
    ]);
  });

  test.each([
    [{}, { maxActiveItems: 3 }, 3],
    [{ maxActiveTasks: 5 }, {}, 5],
    [{ config: { pools: { db: { slots: 4 } } } }, { pools: { db: 1 } }, 4],
  ])('keeps to %j and %j across slices', async (ofDag, own, most) => {
    const { seen, work } = meter();
    const { states } = await start((d) => d.task('load', { each: range(520), ...own }, work), ofDag);
    expect(await states()).toEqual({ load: 'success' });
    expect(seen.most).toBe(most);
  });

  test('shares maxActiveTasks with the other tasks of its run', async () => {
    const { seen, work } = meter();
    const { run } = await start(
      (d) => {
        for (const id of ['a', 'b']) d.task(id, { each: range(300) }, work);
        range(20).reduce((after, n) => d.task(`t${n}`, { after }, work), []);
      },
      { maxActiveTasks: 8 },
    );
    expect([(await run()).state, seen.most]).toEqual(['success', 8]);
  });

  test('one slow item holds up no other', async () => {
    const { tasks } = await start(
      (d) => d.task('load', { each: range(800), timeout: '9h' }, (ctx) => ctx.sleep(ctx.index ? '1s' : '8h')),
      { until: '2024-01-01 01:00' },
    );
    expect((await tasks()).load).toMatchObject({ state: 'running', items: { total: 800, success: 799 } });
  });

  test('as a sensor, a job and a branch', async () => {
    const job = { start: (ctx) => ctx.item, check: (ctx, state) => `${state}!`, cancel: () => undefined };
    const { tasks } = await start((d) => {
      d.sensor(
        'arrived',
        { each: [1, 2] },
        (ctx) => ctx.now().getUTCHours() >= ctx.item && ctx.now().getUTCHours(),
      );
      d.job('cluster', { each: ['a', 'b'] }, job);
      const route = d.branch('route', { each: ['x', 'y'] }, (ctx) => ctx.item);
      for (const id of ['x', 'y', 'z']) d.task(id, { after: route }, () => 1);
    });
    expect(await tasks()).toMatchObject({
      arrived: { output: [1, 2] },
      cluster: { output: ['a!', 'b!'] },
      x: { state: 'success' },
      y: { state: 'success' },
      z: { state: 'skipped' },
    });
  });

  test('as a shadow, holds nothing up', async () => {
    const { run, later } = await start(
      (d) => {
        const trial = d.task('trial', { each: [1, 2], shadow: true }, (ctx) => ctx.sleep('5m').then(failing));
        d.task('next', { after: trial }, () => 1);
      },
      { until: '2024-01-01 00:01' },
    );
    expect(await run()).toMatchObject({ state: 'success', tasks: { trial: { state: 'running' } } });
    await later();
    expect(await run()).toMatchObject({ state: 'success', tasks: { trial: { state: 'failed' } } });
  });
});

describe('a group', () => {
  test('with each, lets no item past a shadow whose own parent outside has yet to end', async () => {
    const { run, later } = await start(
      (d) => {
        const slow = d.task('slow', (ctx) => ctx.sleep('5m').then(failing));
        d.group('g', { each: [1, 2] }, (g) => {
          const trial = g.task('trial', { after: slow, shadow: true }, () => 1);
          g.task('load', { after: [trial, g.task('fetch', () => 1)] }, () => 1);
        });
      },
      { until: '2024-01-01 00:01' },
    );
    expect((await run()).tasks['g.load'].items).toEqual({ total: 2, pending: 2 });
    await later();
    expect((await run()).tasks['g.load'].items).toEqual({ total: 2, upstream_failed: 2 });
  });

  test('prefixes ids, lends its parents to its first tasks, and stands for its last', async () => {
    const order = [];
    const note = (ctx) => void order.push(ctx.task);
    const { run } = await start((d) => {
      const first = d.task('first', (ctx) => ctx.sleep('1m').then(() => note(ctx)));
      const etl = d.group('etl', { after: first, defaults: { retries: 1 } }, (g) => {
        g.task('pull', (ctx) => (ctx.try === 1 ? failing() : (note(ctx), 7)));
        g.group('push', { after: 'pull' }, (h) =>
          h.task('db', async (ctx) => (note(ctx), ctx.output('pull'))),
        );
      });
      d.task('last', { after: etl }, note);
    });
    expect(order).toEqual(['first', 'etl.pull', 'etl.push.db', 'last']);
    expect((await run()).tasks['etl.push.db'].output).toBe(7);
  });

  const files = (list, parse, options) => (d) => {
    const schema = d.task('schema', (ctx) => ctx.sleep('2m').then(() => 'v1'));
    const file = d.group('file', { each: d.task('list', list), ...options }, (g) => {
      const parsed = g.task('parse', parse);
      g.task(
        'load',
        { after: [parsed, schema] },
        async (ctx) => `${await ctx.output(parsed)} ${await ctx.output(schema)}`,
      );
      g.task('alarm', { after: parsed, rule: 'one_failed' }, (ctx) => ctx.item);
    });
    d.task('sum', { after: file, rule: 'all_done' }, () => 1);
  };

  test("with each, item k sees item k's parents and those outside", async () => {
    const parse = (ctx) => (ctx.item === 'b' ? failing() : ctx.item.toUpperCase());
    const { tasks } = await start(files(() => ['a', 'b', 'c'], parse, { tolerate: 1 }));
    expect(await tasks()).toMatchObject({
      'file.parse': { output: ['A', null, 'C'] },
      'file.load': { output: ['A v1', null, 'C v1'], items: { success: 2, upstream_failed: 1 } },
      'file.alarm': { output: [null, 'b', null] },
      sum: { state: 'success' },
    });
  });

  test('with each, an item does not wait for the others', async () => {
    const parse = (ctx) => ctx.sleep(ctx.index ? '1m' : '9m');
    const { tasks } = await start(
      files(() => ['a', 'b'], parse),
      { until: '2024-01-01 00:05' },
    );
    expect((await tasks())['file.load']).toMatchObject({
      state: 'running',
      items: { success: 1, pending: 1 },
    });
  });

  test('with each, a task outside may stand between two of its own', async () => {
    const { tasks } = await start((d) => {
      d.group('g', { each: range(300) }, (g) => {
        const size = g.task('size', (ctx) => ctx.item);
        const most = d.task('most', { after: size }, async (ctx) => Math.max(...(await ctx.output(size))));
        g.task(
          'rest',
          { after: [size, most] },
          async (ctx) => (await ctx.output(most)) - (await ctx.output(size)),
        );
      });
    });
    expect((await tasks())['g.rest'].output).toEqual(range(300).reverse());
  });

  test('with each, a branch chooses for its own item', async () => {
    const { tasks } = await start((d) =>
      d.group('g', { each: ['big', 'small', 'big'] }, (g) => {
        const route = g.branch('route', (ctx) => ctx.item);
        for (const id of ['big', 'small']) g.task(id, { after: route }, (ctx) => ctx.index);
        g.wait('rest', { after: 'big', for: '1m' });
      }),
    );
    expect(await tasks()).toMatchObject({
      'g.big': { output: [0, null, 2] },
      'g.small': { output: [null, 1, null] },
      'g.rest': { items: { success: 2, skipped: 1 } },
    });
  });

  test.each(['g.first', 'between'])(
    'with each, a branch to %s follows a child that comes after it',
    async (way) => {
      const { tasks } = await start((d) => {
        d.task('between', { after: ['g.route', 'g.first'], rule: 'all_done' }, () => 1);
        d.group('g', { each: [1] }, (g) => {
          const route = g.branch('route', () => way);
          g.task('first', { after: route }, () => 1);
          g.task('last', { after: [route, 'between'] }, () => 'ran');
        });
      });
      expect((await tasks())['g.last'].output).toEqual(['ran']);
    },
  );

  test('with an empty list, still follows its own parents', async () => {
    const { states } = await start((d) => {
      const after = d.task('broken', failing);
      d.group('g', { each: [], after }, (g) => g.task('b', { after: g.task('a', () => 1) }, () => 1));
    });
    expect(await states()).toEqual({ broken: 'failed', 'g.a': 'upstream_failed', 'g.b': 'upstream_failed' });
  });

  test('clear --failed runs only the failed items, and those that they blocked', async () => {
    let [isBroken, ran] = [true, []];
    const parse = (ctx) => (ran.push(ctx.index), isBroken && ctx.index === 300 ? failing() : ctx.try);
    const { tasks, ask, sim } = await start(files(() => range(400), parse));
    expect(await tasks()).toMatchObject({
      'file.parse': { state: 'failed' },
      'file.load': { state: 'upstream_failed' },
    });
    expect(await sim.why('d', { task: 'file.load', item: 300 })).toMatchObject({
      state: 'upstream_failed',
      reason: expect.stringContaining('file.parse[300] did not succeed'),
      causes: [{ task: 'file.parse', item: 300, reason: expect.stringContaining('bad file') }],
    });
    expect((await sim.why('d')).causes[1]).toMatchObject({ task: 'file.parse', item: 300 });
    [isBroken, ran] = [false, []];
    await ask('clear', { failed: true });
    expect(ran).toEqual([300]);
    expect((await tasks())['file.load'].output).toEqual(range(400).map((n) => `${n === 300 ? 2 : 1} v1`));
  });

  test('a mark of one item frees that item alone', async () => {
    const { tasks, ask } = await start(
      files(
        () => range(3),
        (ctx) => (ctx.index ? failing() : 'a'),
      ),
    );
    await ask('mark', 'success', { tasks: 'file.parse', item: 2 });
    expect(await tasks()).toMatchObject({
      'file.parse': { state: 'failed', items: { success: 2, failed: 1 } },
      'file.load': { items: { success: 2, upstream_failed: 1 } },
    });
  });
});

describe('running items again', () => {
  test.each([
    [
      [1, 2, 3, 4, 5],
      [1, 2, 3, 4],
    ],
    [[1], [1, 2, 3, 4, 5, 6]],
    [[1, 2], []],
    [
      [1, 2, 3],
      [3, 1, 2],
    ],
    [range(600), range(10)],
  ])('a new list makes them anew (%#)', async (first, second) => {
    const { tasks, ask } = await start((d) => {
      const list = d.task('list', (ctx) => (ctx.try === 1 ? first : second));
      d.task('load', { each: list }, (ctx) => ctx.item * 10);
    });
    await ask('clear', { tasks: 'list', downstream: true });
    const { load } = await tasks();
    expect([load.items.total, load.output]).toEqual([second.length, second.map((n) => n * 10)]);
  });

  test('a job of a surplus item is cancelled, with its own item', async () => {
    const cancelled = [];
    const job = {
      start: () => 1,
      check: (ctx) => ctx.item === 'z',
      cancel: (ctx) => void cancelled.push(ctx.item),
    };
    const { tasks, ask, later } = await start(
      (d) => d.job('load', { each: d.task('list', (ctx) => (ctx.try === 1 ? ['a', 'b'] : ['z'])) }, job),
      { until: '2024-01-01 00:05' },
    );
    await ask('clear', { tasks: 'list', downstream: true });
    await later();
    expect(cancelled.sort()).toEqual(['a', 'b']);
    expect((await tasks()).load).toMatchObject({ output: [true], items: { total: 1 } });
  });

  test('clear reaches one item, and refuses one that does not exist', async () => {
    const { tasks, ask } = await start((d) => {
      const load = d.task('load', { each: range(3) }, (ctx) => ctx.try);
      d.task('sum', { after: load }, (ctx) => ctx.output(load));
    });
    await ask('clear', { tasks: 'load', item: 1, downstream: true });
    expect((await tasks()).sum.output).toEqual([1, 2, 1]);
    await expect(ask('clear', { tasks: 'load', item: 3 })).rejects.toThrow(/has 3 items, and no item 3/);
    await expect(ask('clear', { tasks: 'sum', item: 0 })).rejects.toThrow(/sum has no "each"/);
  });

  test('a clear of the failed names an item only if it failed', async () => {
    const { ask } = await start((d) => d.task('load', { each: range(2) }, (ctx) => ctx.item && failing()));
    const preview = (item) => ask('clear', { tasks: 'load', item, failed: true, dryRun: true });
    expect(JSON.stringify(await preview(1))).toContain('load[1]');
    expect(JSON.stringify(await preview(0))).not.toContain('load');
  });

  test('a cancel stops the items that have not ended, and a clear of the failed goes on from there', async () => {
    let starts = 0;
    const { sim, run, ask, later } = await start(
      (d) => d.task('load', { each: range(900), maxActiveItems: 10 }, (ctx) => (starts++, ctx.sleep('1m'))),
      { until: '2024-01-01 00:02:30' },
    );
    await sim.cancel('d', { id: 'r' });
    const cancelled = { state: 'cancelled', tasks: { load: { items: { success: 20, cancelled: 880 } } } };
    expect(await run()).toMatchObject(cancelled);
    await later();
    expect([await run(), starts]).toMatchObject([cancelled, 30]);
    await ask('clear', { failed: true });
    expect([(await run()).state, starts]).toEqual(['success', 910]);
  });

  test("the run's timeout stops them", async () => {
    const { run } = await start(
      (d) => d.task('load', { each: range(5), maxActiveItems: 2 }, (ctx) => ctx.sleep('4m')),
      {
        timeout: '5m',
      },
    );
    expect(await run()).toMatchObject({
      state: 'failed',
      tasks: { load: { items: { success: 2, failed: 2, cancelled: 1 } } },
    });
  });

  test('a backfill runs them with its conf, and a second one only those that failed', async () => {
    const ran = [];
    const build = (d) =>
      d.task('load', { each: d.task('list', () => [1, 2]), dependsOnPast: false }, (ctx) => {
        ran.push(`${ctx.date} ${ctx.item} ${ctx.conf.pass}`);
        return ctx.item > ctx.conf.pass ? failing() : 1;
      });
    const sim = await simulate([dag('d', { schedule: '@daily', startPaused: true }, build)], {
      now: '2024-02-01',
    });
    for (const pass of [1, 2]) {
      await sim.backfill('d', { from: '2024-01-01', to: '2024-01-01', conf: { pass } });
      await sim.until(`2024-02-0${pass + 1}`);
    }
    expect(ran).toEqual(['2024-01-01 1 1', '2024-01-01 2 1', '2024-01-01 2 2']);
    expect((await sim.runs('d')).map(({ state }) => state)).toEqual(['success']);
  });
});

test.each([
  [
    (d) => d.group('g', { each: [1] }, (g) => g.task('t', { each: [1] }, () => 1)),
    /inside "g", which has "each"/,
  ],
  [(d) => d.task('t', { each: 'list' }, () => 1), /each: Expected the handle/],
  [(d) => d.task('t', { each: [d.task('a', () => [])] }, () => 1), /with no brackets/],
  [(d) => d.task('t', { each: d.task('a', { shadow: true }, () => []) }, () => 1), /shadow task/],
  [(d) => d.task('t', { each: [1], tolerate: 0.1 }, () => 1), /a share such as "1%"/],
  [(d) => d.task('t', { maxActiveItems: 2 }, () => 1), /maxActiveItems: It does nothing/],
  [(d) => d.wait('t', { each: [1], for: '1m' }), /no option "each"/],
  [(d) => d.group('g', { each: [1] }, (g) => g.wait('w', { signal: 's' })), /would wait for the same thing/],
  [(d) => [d.task('t', () => 1), d.group('g', () => 1)], /The group has no task/],
  [(d) => [d.task('g', () => 1), d.group('g', (g) => g.task('t', () => 1))], /Duplicate id "g"/],
  [
    (d) => d.group('g', { defaults: { retryDelay: '1m' } }, (g) => g.task('t', () => 1)),
    /defaults.retryDelay: It does nothing/,
  ],
  [(d) => d.group('g', (g) => g.task('t', { after: 'g' }, () => 1)), /cycle/],
])('a mistake is refused: %#', async (build, message) => {
  await expect(simulate([dag('d', build)])).rejects.toThrow(message);
});

test('a deadline learns what a mapped group takes, and raises no false warning while it runs', async () => {
  const build = (d) =>
    d.group('g', { each: range(4), maxActiveItems: 1 }, (g) => {
      const parse = g.task('parse', (ctx) => ctx.sleep('5m'));
      g.task('load', { after: parse }, (ctx) => ctx.sleep('5m'));
    });
  const sim = await simulate([dag('d', { schedule: '@daily', deadline: '45m' }, build)], {
    now: '2024-01-02',
  });
  await sim.until('2024-01-06 12:00');
  expect((await sim.runs('d')).at(-1)).toMatchObject({
    state: 'success',
    endedAt: '2024-01-06T00:40:00.000Z',
  });
  expect((await sim.events()).filter(({ type }) => type.startsWith('deadline'))).toEqual([]);
});

test('why calls the items that are running active, as status does', async () => {
  const sim = await begin(
    daily({}, (d) => d.task('load', { each: ['0s', '5m'] }, (ctx) => ctx.sleep(ctx.item))),
  );
  await sim.until('2024-01-02 00:01');
  expect((await sim.why('d', { ...FIRST, task: 'load' })).reason).toBe(
    'Its items are under way. It has 2 items: 1 success, 1 active.',
  );
});
