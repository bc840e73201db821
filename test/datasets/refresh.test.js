import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { daily, ok, on, oneTask, redo, simulateTo, staleIn, stateOn } from './helpers.js';

const NOW = '2024-01-06';

/** Notes each try that ends after the first pass, as `dag day task`. */
function recorder() {
  const ran = [];
  const step =
    (work = ok) =>
    async (ctx) => {
      const output = await work(ctx);
      if (ctx.try > 1) ran.push(`${ctx.dag} ${Number(ctx.date.slice(8))} ${ctx.task}`);
      return output;
    };
  return { ran, step };
}

/** w → m → a window of two days. Day 2 of w has been restated. */
async function restated({ middle, last, options = {} } = {}, more = []) {
  const { ran, step } = recorder();
  const dags = [
    oneTask('w', { writes: 'a' }),
    oneTask('m', { reads: 'a', writes: 'b' }, step(middle), options.m),
    oneTask('r', { reads: { dataset: 'b', window: '2d' } }, step(last), options.r),
    ...more,
  ];
  const sim = await simulateTo(NOW, dags);
  await sim.work();
  await sim.mark('w', 'success', on(2));
  return { sim, ran, dags };
}

async function refreshed(sim, options) {
  await sim.refresh(options);
  await sim.work();
  return (await sim.backfills()).at(-1);
}

const slow = (ctx) => ctx.sleep('9m');
const minutes = (sim, count) => sim.until(new Date(sim.now().getTime() + count * 60_000));

test('the items of a mapped task run the current code', async () => {
  const version = (name) => [
    oneTask('w', { writes: 'a' }),
    oneTask('m', { reads: 'a', each: [0, 1] }, () => name),
  ];
  const sim = await simulateTo('2024-01-02', version('old'));
  await sim.work();
  await sim.deploy(version('new'));
  await sim.mark('w', 'success', on(1));
  await refreshed(sim);
  expect((await sim.runs('m'))[0].tasks.t.output).toEqual(['new', 'new']);
});

test('a run that it waits for is not held up by a result that it has yet to reach', async () => {
  const failsOnce = (ctx) => ctx.try === 1 && ctx.fail('Not yet.');
  const sim = await simulateTo('2024-01-02', [
    oneTask('w', { writes: 'a' }),
    daily('m', (d) => [d.task('t', { reads: 'a' }, ok), d.task('late', { reads: 'b' }, failsOnce)]),
    oneTask('x', { reads: 'a', writes: 'b' }),
  ]);
  await sim.work();
  await sim.mark('w', 'success', on(1));
  await sim.refresh({ maxRuns: 1 });
  await sim.clear('m', { ...on(1), failed: true });
  await sim.work();
  expect((await sim.backfills()).at(-1).state).toBe('success');
  expect(await stateOn(sim, 'm', '2024-01-01', 'late')).toBe('success');
});

test.each([
  ['it goes on', []],
  ['it is paused and resumed', ['pause', 'resume']],
])('it leaves nothing stale if a rename is rolled back, and %s', async (_, actions) => {
  const renamed = daily('d', (d) => d.task('new', { dependsOnPast: true, renamedFrom: 't' }, ok));
  const sim = await simulateTo(NOW, [renamed]);
  await sim.work();
  await sim.mark('d', 'success', on(2));
  const { id } = await sim.refresh();
  await sim.deploy([oneTask('d', { dependsOnPast: true })]);
  for (const action of actions) await sim.steer(id, action);
  await sim.work();
  expect((await sim.backfills()).at(-1).state).toBe('success');
  expect(await staleIn(sim)).toEqual([]);
});

test('it runs each stale result once, in order, as a backfill', async () => {
  const { sim, ran } = await restated({ middle: slow });
  const preview = await sim.refresh({ dryRun: true });
  expect(preview).toMatchObject({ taskInstances: 3, tasks: ['m/t', 'r/t'], estimateSeconds: 540 });
  expect(preview.instances.items[0]).toEqual({
    dag: 'm',
    run: '20240102T0000Z',
    name: '2024-01-02',
    date: '2024-01-02',
    task: 't',
  });
  expect(await refreshed(sim, { note: 'Restated.' })).toMatchObject({
    state: 'success',
    notes: [{ note: 'Restated.' }],
  });
  expect([ran, await sim.stale()]).toEqual([['m 2 t', 'r 2 t', 'r 3 t'], []]);
  expect((await sim.events()).filter(({ type }) => type === 'task.succeeded').at(-1).origin).toBe('backfill');
  expect((await sim.refresh()).notes).toEqual([expect.stringContaining('nothing to run')]);
});

test('with a DAG and a range it takes what those need, and says what stays stale', async () => {
  const { sim, ran } = await restated({}, [oneTask('other', { reads: 'a' })]);
  const selection = { dag: 'r', from: '2024-01-03' };
  const preview = await sim.refresh({ ...selection, dryRun: true });
  expect([preview.upstream.tasks, preview.stale.tasks.sort()]).toEqual([['m/t'], ['other/t', 'r/t']]);
  await refreshed(sim, selection);
  expect([ran, await staleIn(sim)]).toEqual([
    ['m 2 t', 'r 3 t'],
    ['other 2 t', 'r 2 t'],
  ]);
});

test('it stops where a fingerprint has not changed, and frees a live run that waited for it', async () => {
  const { sim, ran } = await restated({ middle: (ctx) => (ctx.fingerprint(1), slow(ctx)) }, [
    daily('live', (d) => d.wait('t', { dag: 'r', offset: '-3d' }), {
      start: '2024-01-05',
      startPaused: true,
    }),
  ]);
  const before = (await sim.runs('r'))[1].endedAt;
  await sim.refresh();
  await sim.resume('live');
  await minutes(sim, 5);
  expect(await stateOn(sim, 'live', '2024-01-05')).toBe('waiting');
  await sim.work();
  expect((await sim.backfills())[0]).toMatchObject({ state: 'success', refresh: { unneeded: 2 } });
  expect([ran, await sim.stale(), (await sim.runs('r'))[1].endedAt]).toEqual([['m 2 t'], [], before]);
  expect(await stateOn(sim, 'live', '2024-01-05')).toBe('success');
});

test('a second restatement during it is not lost', async () => {
  const { sim } = await restated({ middle: slow });
  await sim.refresh();
  await minutes(sim, 5);
  await sim.mark('w', 'success', on(2));
  await sim.work();
  expect(await staleIn(sim)).toEqual(['m 2 t', 'r 2 t', 'r 3 t']);
  await refreshed(sim);
  expect(await sim.stale()).toEqual([]);
});

test('it can be paused, resumed, cancelled and retried', async () => {
  const { sim, ran } = await restated({ middle: slow, last: slow });
  const { id } = await sim.refresh({ maxRuns: 1 });
  await minutes(sim, 5);
  await sim.steer(id, 'pause');
  await sim.work();
  expect([ran, await staleIn(sim)]).toEqual([['m 2 t'], ['r 2 t', 'r 3 t']]);
  await sim.steer(id, 'resume');
  await minutes(sim, 5);
  await sim.steer(id, 'cancel');
  await sim.work();
  expect([(await sim.backfills())[0].state, await staleIn(sim)]).toEqual(['cancelled', ['r 2 t', 'r 3 t']]);
  await sim.steer(id, 'retry');
  await sim.work();
  expect([ran, await sim.stale()]).toEqual([['m 2 t', 'r 2 t', 'r 3 t'], []]);
});

test('after a failure it leaves the dependents as they are, until a retry', async () => {
  const { sim, ran } = await restated({
    middle: (ctx) => {
      if (ctx.try === 2) throw new Error('Broken.');
    },
  });
  const { id, ...failed } = await refreshed(sim);
  expect(failed).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/In m on 2024-01-02.*Broken/),
  });
  expect(failed.failedRuns).toHaveLength(3);
  expect([await stateOn(sim, 'r', '2024-01-02'), await staleIn(sim)]).toEqual([
    'success',
    ['m 2 t', 'r 2 t', 'r 3 t'],
  ]);
  await sim.steer(id, 'retry');
  await sim.work();
  expect([ran, await sim.stale()]).toEqual([['m 2 t', 'r 2 t', 'r 3 t'], []]);
});

test('a run whose other input has failed is not begun, and the refresh says why', async () => {
  const { sim } = await restated();
  await sim.mark('m', 'failed', on(3));
  expect(await refreshed(sim)).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/In r on 2024-01-03.* t in m.* failed/),
  });
  expect(await staleIn(sim)).toEqual(['r 3 t']);
});

test('two refreshes of the same results run each once', async () => {
  const { sim, ran } = await restated({ middle: slow });
  await sim.refresh();
  await refreshed(sim);
  expect([ran.toSorted(), (await sim.backfills()).map(({ state }) => state)]).toEqual([
    ['m 2 t', 'r 2 t', 'r 3 t'],
    ['success', 'success'],
  ]);
});

test('runs that need parts of each other go together, even one at a time', async () => {
  const { ran, step } = recorder();
  const sim = await simulateTo(NOW, [
    daily('x', (d) => [
      d.task('first', { after: d.task('root', ok), writes: 'a' }, step()),
      d.task('last', { reads: 'b' }, step()),
    ]),
    oneTask('y', { reads: 'a', writes: 'b' }, step()),
  ]);
  await redo(sim, 'x', 2, { tasks: 'root' });
  expect((await refreshed(sim, { maxRuns: 1 })).state).toBe('success');
  expect([ran, await sim.stale()]).toEqual([['x 2 first', 'y 2 t', 'x 2 last'], []]);
});

test('it follows dependsOnPast and waits, until a fingerprint holds', async () => {
  const { ran, step } = recorder();
  const sim = await simulateTo(NOW, [
    oneTask(
      'p',
      { dependsOnPast: true },
      step((ctx) => ctx.fingerprint(ctx.date < '2024-01-03' && ctx.try)),
    ),
    daily('r', (d) => d.task('t', { after: d.wait('wait', { dag: 'p' }) }, step())),
  ]);
  await sim.mark('p', 'success', on(1));
  await refreshed(sim);
  expect([ran.toSorted(), await sim.stale()]).toEqual([['p 2 t', 'p 3 t', 'r 1 t', 'r 2 t'], []]);
});

describe('within a run', () => {
  async function afterRoot(build) {
    const { ran, step } = recorder();
    const sim = await simulateTo('2024-01-02', [
      daily('d', (d) =>
        build(
          d,
          d.task('root', (ctx) => ctx.try),
          step,
        ),
      ),
    ]);
    await sim.work();
    await redo(sim, 'd', 1, { tasks: 'root' });
    const { state } = await refreshed(sim);
    expect([state, await sim.stale(), (await sim.runs('d'))[0].state]).toEqual(['success', [], 'success']);
    return { ran: ran.map((one) => one.slice(4)), tasks: (await sim.runs('d'))[0].tasks };
  }

  test('it keeps what follows an unchanged fingerprint, items included, and sends no mail again', async () => {
    const { ran, tasks } = await afterRoot((d, root, step) => {
      const list = d.task(
        'list',
        { after: root },
        step((ctx) => (ctx.fingerprint(1), [1, 2])),
      );
      d.task(
        'sum',
        {
          after: d.task(
            'each',
            { each: list },
            step((ctx) => ctx.item),
          ),
        },
        step(),
      );
      d.task('mail', { after: root, refresh: false }, step());
      d.task(
        'reader',
        { after: 'mail' },
        step((ctx) => ctx.output(root)),
      );
    });
    expect([ran.toSorted(), tasks.each.output, tasks.reader.output]).toEqual([['list', 'reader'], [1, 2], 2]);
  });

  test('a new list makes the whole group anew', async () => {
    const { tasks } = await afterRoot((d, root) => {
      const list = d.task('list', { after: root }, (ctx) => [ctx.try, 5]);
      d.group('g', { each: list }, (g) =>
        g.task('b', { after: g.task('a', (ctx) => ctx.fingerprint(1)) }, (ctx) => ctx.item),
      );
    });
    expect(tasks['g.b'].output).toEqual([2, 5]);
  });

  test('the same list runs every item again', async () => {
    const { tasks } = await afterRoot((d, root) =>
      d.task('each', { after: root, each: [10, 20] }, async (ctx) => ctx.item + (await ctx.output(root))),
    );
    expect(tasks.each.output).toEqual([12, 22]);
  });

  test('a branch that chooses otherwise is followed, whatever its fingerprint', async () => {
    const { tasks } = await afterRoot((d, root) => {
      const pick = d.branch(
        'pick',
        { after: root },
        (ctx) => (ctx.fingerprint(1), ctx.try === 1 ? 'x' : 'y'),
      );
      d.task(
        'join',
        { after: ['x', 'y'].map((id) => d.task(id, { after: pick }, ok)), rule: 'none_failed' },
        ok,
      );
    });
    expect(tasks).toMatchObject({ x: { state: 'skipped' }, y: { state: 'success' }, join: { tries: 2 } });
  });

  test('setups and teardowns come along, and the other work in their scope does not', async () => {
    const { ran } = await afterRoot((d, root, step) => {
      const start = d.task('start', step());
      const work = [d.task('x', { after: [start, root] }, step()), d.task('y', { after: start }, step())];
      d.task('stop', { after: work, teardown: start }, step());
    });
    expect(ran).toEqual(['start', 'x', 'stop']);
  });

  test('a task whose rule would go ahead waits for all its stale parents', async () => {
    const { ran } = await afterRoot((d, root, step) => {
      const parents = [
        d.task('quick', { after: root }, step()),
        d.task(
          'slow',
          { after: root },
          step((ctx) => ctx.sleep('5m')),
        ),
      ];
      d.task('any', { after: parents, rule: 'one_success' }, step());
    });
    expect(ran).toEqual(['quick', 'slow', 'any']);
  });

  test('a cancel gives a wait that is still waiting its old result back', async () => {
    const build = (d) => d.task('b', { after: d.wait('w', { after: d.task('a', ok), signal: 'go' }) }, ok);
    const sim = await simulateTo('2024-01-02', [daily('d', build)]);
    await sim.signal('d', 'go', { ...on(1), payload: 'first' });
    await sim.work();
    await redo(sim, 'd', 1, { tasks: 'a' });
    const { id } = await sim.refresh();
    await minutes(sim, 1);
    expect(await stateOn(sim, 'd', '2024-01-01', 'w')).toBe('waiting');
    await sim.steer(id, 'cancel');
    await sim.work();
    const [run] = await sim.runs('d');
    expect(run).toMatchObject({
      state: 'success',
      tasks: { w: { state: 'success', tries: 1, output: 'first' } },
    });
    expect(await staleIn(sim)).toEqual(['d 1 w', 'd 1 b']);
  });

  test('a task keeps the conf that it ran with, and a cancel gives back what has not begun', async () => {
    const build = (d) =>
      d.task(
        'c',
        { after: d.task('b', { after: d.task('a', ok) }, async (ctx) => (await slow(ctx), ctx.conf.region)) },
        ok,
      );
    const sim = await simulateTo('2024-01-02', [daily('d', build, { start: '2024-02-01' })]);
    await sim.backfill('d', { from: '2024-01-01', to: '2024-01-01', conf: { region: 'eu' } });
    await sim.work();
    await redo(sim, 'd', 1, { tasks: 'a' });
    const { id } = await sim.refresh();
    await minutes(sim, 1);
    await sim.steer(id, 'cancel');
    await sim.work();
    expect([await stateOn(sim, 'd', '2024-01-01', 'c'), await staleIn(sim)]).toEqual([
      'success',
      ['d 1 b', 'd 1 c'],
    ]);
    await refreshed(sim);
    expect((await sim.runs('d'))[0].tasks.b).toMatchObject({ output: 'eu', tries: 3 });
  });

  test('a run with no interval is refreshed too', async () => {
    const sim = await simulateTo(NOW, [dag('d', (d) => d.task('b', { after: d.task('a', ok) }, ok))]);
    await sim.trigger('d', { id: 'one' });
    await sim.work();
    await sim.mark('d', 'success', { id: 'one', tasks: 'a' });
    await refreshed(sim);
    expect([(await sim.runs('d'))[0].tasks.b.tries, await sim.stale()]).toEqual([2, []]);
  });
});

describe('autoRefresh', () => {
  const auto = { autoRefresh: '30d' };
  const options = { m: auto, r: auto };

  test('refreshes unasked, and again after a restatement that comes meanwhile', async () => {
    const { sim, ran } = await restated({ middle: slow, options });
    await minutes(sim, 5);
    await sim.mark('w', 'success', on(2));
    await sim.work();
    expect([ran.filter((one) => one === 'm 2 t').length, await sim.stale()]).toEqual([2, []]);
    expect(await sim.backfills()).toMatchObject(
      Array(2).fill({ who: 'autoRefresh', refresh: { automatic: true } }),
    );
  });

  test('leaves older intervals, and DAGs that have not asked, and goes on once somebody has repaired those', async () => {
    const { sim, ran } = await restated({
      middle: (ctx) => ctx.fingerprint(ctx.try),
      options: { r: { autoRefresh: '2d12h' } },
    });
    await sim.work();
    expect(ran).toEqual([]);
    await redo(sim, 'm', 2);
    expect([ran, await staleIn(sim)]).toEqual([['m 2 t', 'r 3 t'], ['r 2 t']]);
  });

  test('does not try a failure again and again, nor what a person has cancelled', async () => {
    const broken = await restated({
      middle: (ctx) => {
        if (ctx.try > 1) throw new Error('Broken.');
      },
      options,
    });
    const cancelled = await restated({ middle: slow, options });
    await minutes(cancelled.sim, 5);
    await cancelled.sim.steer((await cancelled.sim.backfills())[0].id, 'cancel');
    for (const { sim } of [broken, cancelled]) {
      await sim.work();
      expect([(await sim.backfills()).length, (await sim.stale()).length]).toEqual([1, 3]);
    }
  });

  test('takes up what went stale before it was turned on, or during a pause', async () => {
    const { sim, dags } = await restated();
    await sim.work();
    await sim.pause('m');
    await sim.deploy([dags[0], oneTask('m', { reads: 'a', writes: 'b' }, ok, auto), dags[2]]);
    await sim.work();
    expect(await sim.backfills()).toEqual([]);
    await sim.resume('m');
    await sim.work();
    expect(await staleIn(sim)).toEqual(['r 2 t', 'r 3 t']);
  });
});
