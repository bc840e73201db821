import { describe, expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { daily, ok, on, oneTask, redo, simulateTo, staleIn } from './helpers.js';

const NOW = '2024-01-06';
const failOnce = (ctx) => {
  if (ctx.try === 1) throw new Error('Broken.');
};
const chain = (b = ok, options = {}) =>
  daily('d', (d) => d.task('c', { after: d.task('b', { after: d.task('a', ok), ...options }, b) }, ok));
const pipeline = (middle = ok) => [
  oneTask('w', { writes: 'a' }),
  oneTask('m', { reads: 'a', writes: 'b' }, middle),
  oneTask('r', { reads: { dataset: 'b', window: '2d' } }),
];

describe('within a run', () => {
  test('a parent that runs again leaves its descendants stale, until each has run again', async () => {
    const sim = await simulateTo(NOW, [chain()]);
    expect(await sim.stale()).toEqual([]);
    expect((await sim.clear('d', { ...on(2), tasks: 'a', dryRun: true })).stale.tasks).toEqual(['b', 'c']);
    await redo(sim, 'd', 2, { tasks: 'a' });
    const run = '20240102T0000Z';
    expect(await sim.stale()).toMatchObject([
      { dag: 'd', run, date: '2024-01-02', task: 'b', because: { dag: 'd', run, task: 'a' } },
      { task: 'c', because: { task: 'b' } },
    ]);
    await redo(sim, 'd', 2, { tasks: 'c' });
    expect(await staleIn(sim)).toEqual(['d 2 b', 'd 2 c']);
    await redo(sim, 'd', 2, { tasks: 'b' });
    expect(await staleIn(sim)).toEqual(['d 2 c']);
    await redo(sim, 'd', 2, { tasks: 'a', downstream: true });
    expect(await staleIn(sim)).toEqual([]);
  });

  test('a mark is a new version, and accepts its inputs as they are', async () => {
    const sim = await simulateTo(NOW, [chain()]);
    await sim.mark('d', 'success', { ...on(2), tasks: 'a' });
    expect(await staleIn(sim)).toEqual(['d 2 b', 'd 2 c']);
    await sim.mark('d', 'success', { ...on(2), tasks: 'b', downstream: true });
    expect(await staleIn(sim)).toEqual([]);
  });

  test('a task whose second run fails is still stale, and so is what was made from it', async () => {
    const sim = await simulateTo(NOW, [chain((ctx) => ctx.try === 1 || failOnce({ try: 1 }))]);
    await redo(sim, 'd', 2, { tasks: 'a,b' });
    expect(await staleIn(sim)).toEqual(['d 2 b', 'd 2 c']);
  });

  test('a task that ran without a failed parent is stale once that is repaired', async () => {
    const sim = await simulateTo(NOW, [chain(failOnce, { allowFailure: true })]);
    await redo(sim, 'd', 2, { tasks: 'b' });
    expect(await staleIn(sim)).toEqual(['d 2 c']);
  });

  test('a parent that changes while its child runs leaves that child stale', async () => {
    const sim = await simulateTo('2024-01-02', [chain((ctx) => ctx.sleep('5m'))]);
    await redo(sim, 'd', 1, { tasks: 'a' });
    expect(await staleIn(sim)).toEqual(['d 1 b', 'd 1 c']);
  });

  test('a parent that a rule did not wait for is no input, on any pass', async () => {
    const eager = daily('d', (d) =>
      d.task(
        'c',
        { after: [d.task('a', ok), d.task('slow', (ctx) => ctx.sleep('5m'))], rule: 'one_success' },
        ok,
      ),
    );
    const sim = await simulateTo('2024-01-02', [eager]);
    await sim.work();
    await redo(sim, 'd', 1);
    expect(await staleIn(sim)).toEqual([]);
    await redo(sim, 'd', 1, { tasks: 'slow' });
    expect(await staleIn(sim)).toEqual(['d 1 c']);
  });

  test('refresh: false and an unchanged fingerprint each stop it, unless a later task has read past them', async () => {
    const stops = daily('d', (d) => {
      const a = d.task('a', () => 1);
      const mail = d.task('mail', { after: a, refresh: false }, ok);
      const same = d.task('same', { after: a }, (ctx) => ctx.fingerprint({ total: 7 }));
      d.task('quiet', { after: [mail, same] }, ok);
      d.task('reader', { after: [mail, same] }, (ctx) => ctx.output(a));
    });
    const sim = await simulateTo(NOW, [stops]);
    await redo(sim, 'd', 2, { tasks: 'a,same' });
    expect(await staleIn(sim)).toEqual(['d 2 reader']);
  });

  test('a setup that comes along makes no other work stale, and a shadow none at all', async () => {
    const scoped = daily('d', (d) => {
      const start = d.task('start', { after: d.task('plan', ok) }, ok);
      const work = ['x', 'y'].map((id) => d.task(id, { after: start }, (ctx) => ctx.output(start)));
      d.task('stop', { after: work, teardown: start }, ok);
      d.task('last', { after: d.task('trial', { after: 'plan', shadow: true }, ok) }, ok);
    });
    const sim = await simulateTo(NOW, [scoped]);
    await redo(sim, 'd', 2, { tasks: 'x,trial' });
    expect(await staleIn(sim)).toEqual([]);
    await redo(sim, 'd', 2, { tasks: 'plan' });
    expect((await sim.stale()).map(({ task }) => task).sort()).toEqual([
      'last',
      'start',
      'stop',
      'trial',
      'x',
      'y',
    ]);
  });

  test('a skip is stale only if the task would now run', async () => {
    const branching = daily('d', (d) => {
      const pick = d.branch('pick', (ctx) => (ctx.try < 3 ? 'x' : 'y'));
      for (const id of ['x', 'y']) d.task(id, { after: pick }, ok);
    });
    const sim = await simulateTo(NOW, [branching]);
    await redo(sim, 'd', 2, { tasks: 'pick' });
    expect(await staleIn(sim)).toEqual(['d 2 x']);
    await redo(sim, 'd', 2, { tasks: 'pick' });
    expect(await staleIn(sim)).toEqual(['d 2 x', 'd 2 y']);
  });

  test('going back to before a writer was renamed leaves its readers fresh', async () => {
    const others = [
      oneTask('x', { writes: 'b' }),
      daily('r', (d) => [d.task('t', { reads: 'a' }, ok), d.task('u', { reads: 'b' }, ok)]),
    ];
    const renamed = daily('w', (d) => d.task('new', { writes: 'a', renamedFrom: 't' }, ok));
    const sim = await simulateTo(NOW, [renamed, ...others]);
    await sim.work();
    await sim.deploy([oneTask('w', { writes: 'a' }), ...others]);
    await redo(sim, 'x', 2);
    expect(await staleIn(sim)).toEqual(['r 2 u']);
  });

  test('a renamed task keeps its staleness', async () => {
    const sim = await simulateTo(NOW, [chain()]);
    await redo(sim, 'd', 2, { tasks: 'a' });
    await sim.deploy([
      daily('d', (d) =>
        d.task('c', { after: d.task('z', { after: d.task('a', ok), renamedFrom: 'b' }, ok) }, ok),
      ),
    ]);
    expect(await staleIn(sim)).toEqual(['d 2 z', 'd 2 c']);
  });
});

describe('with mapped tasks', () => {
  const mapped = (load = ok) =>
    daily('d', (d) => {
      const files = d.group('file', { each: d.task('list', () => [1, 2, 3]) }, (g) =>
        g.task('load', { after: g.task('fetch', (ctx) => ctx.sleep(`${ctx.item}s`)) }, load),
      );
      d.task('total', { after: files }, ok);
    });
  const settled = async (dags) => {
    const sim = await simulateTo(NOW, dags);
    await sim.work();
    return sim;
  };

  test('one item that runs again leaves what follows stale, and a whole second pass nothing', async () => {
    const sim = await settled([mapped()]);
    await redo(sim, 'd', 2, { tasks: 'file.fetch', item: 1 });
    expect(await staleIn(sim)).toEqual(['d 2 file.load', 'd 2 total']);
    await redo(sim, 'd', 2);
    expect(await staleIn(sim)).toEqual([]);
  });

  test('one item that runs again does not make a stale task fresh', async () => {
    const sim = await settled([mapped()]);
    await redo(sim, 'd', 2, { tasks: 'list' });
    await redo(sim, 'd', 2, { tasks: 'file.fetch', item: 1, downstream: true });
    expect(await staleIn(sim)).toEqual(['d 2 file.fetch', 'd 2 file.load', 'd 2 total']);
  });

  test("the items' fingerprints together are the task's", async () => {
    let last = 3;
    const sim = await settled([mapped((ctx) => ctx.fingerprint(Math.min(ctx.item, last)))]);
    await redo(sim, 'd', 2, { tasks: 'file.load' });
    expect(await staleIn(sim)).toEqual([]);
    last = 2;
    await redo(sim, 'd', 2, { tasks: 'file.load', item: 2 });
    expect(await staleIn(sim)).toEqual(['d 2 total']);
  });

  test('the items that did not fail still stand on the input that they read', async () => {
    const reader = oneTask('r', { reads: 'a', each: [0, 1] }, (ctx) => ctx.item && failOnce(ctx));
    const sim = await settled([oneTask('w', { writes: 'a' }), reader]);
    await redo(sim, 'w', 2);
    await redo(sim, 'r', 2, { failed: true });
    expect(await staleIn(sim)).toEqual(['r 2 t']);
  });
});

describe('across runs', () => {
  test('reads and windows carry it, and status, why and the previews show it', async () => {
    const sim = await simulateTo(NOW, pipeline());
    const left = { tasks: ['m/t', 'r/t'], taskInstances: 3 };
    expect((await sim.clear('w', { ...on(2), dryRun: true })).stale).toMatchObject(left);
    const preview = await sim.backfill('w', {
      from: '2024-01-02',
      to: '2024-01-02',
      rerun: true,
      dryRun: true,
    });
    expect(preview.stale).toMatchObject(left);
    expect(preview.notes.join()).toContain('1 run of m (2024-01-02), 2 runs of r (2024-01-02 to 2024-01-03)');

    await redo(sim, 'w', 2);
    expect(await staleIn(sim)).toEqual(['m 2 t', 'r 2 t', 'r 3 t']);
    expect(await staleIn(sim, { dag: 'r', from: '2024-01-03' })).toEqual(['r 3 t']);
    expect(await staleIn(sim, { to: '2024-01-02' })).toEqual(['m 2 t', 'r 2 t']);
    expect((await sim.status('r')).stale).toMatchObject({ runs: 2, oldest: on(2) });
    expect((await sim.status('w')).stale).toBeUndefined();
    expect((await sim.runs('r')).map(({ tasks }) => tasks.t.stale?.dag)).toEqual([
      undefined,
      'm',
      'm',
      undefined,
      undefined,
    ]);
    expect((await sim.why('r', on(3))).reason).toMatch(
      /t is stale, as t in m .* is stale, since t in w .* has changed/,
    );
  });

  test('a middle task with the same fingerprint leaves nothing stale after it', async () => {
    const sim = await simulateTo(
      NOW,
      pipeline((ctx) => ctx.fingerprint(Buffer.from('same'))),
    );
    await redo(sim, 'w', 2);
    await redo(sim, 'm', 2);
    expect(await staleIn(sim)).toEqual([]);
  });

  test('a result made from a stale one is stale, and one made from the newest version is fresh', async () => {
    const sim = await simulateTo(NOW, pipeline());
    await redo(sim, 'w', 5);
    await sim.until('2024-01-08');
    expect(await staleIn(sim)).toEqual(['m 5 t', 'r 5 t', 'r 6 t']);
    await redo(sim, 'm', 5);
    await redo(sim, 'r', 6);
    expect(await staleIn(sim)).toEqual(['r 5 t']);
  });

  test('an input that changes while its reader runs leaves it stale', async () => {
    const sim = await simulateTo(
      '2024-01-02',
      pipeline((ctx) => ctx.sleep('5m')),
    );
    await redo(sim, 'w', 1);
    expect(await staleIn(sim)).toEqual(['m 1 t', 'r 1 t']);
  });

  test.each([[undefined], ['t']])(
    'a wait for the task %s carries it, and one that only runs again does not',
    async (task) => {
      const waiting = daily('r', (d) => d.task('t', { after: d.wait('wait', { dag: 'w', task }) }, ok));
      const sim = await simulateTo(NOW, [oneTask('w', {}), waiting]);
      await redo(sim, 'r', 1, { tasks: 'wait' });
      await redo(sim, 'w', 2);
      expect(await staleIn(sim)).toEqual(['r 2 wait', 'r 2 t']);
      expect((await sim.stale())[0].because).toEqual({
        dag: 'w',
        run: '20240102T0000Z',
        name: '2024-01-02',
        task: 't',
      });
      await redo(sim, 'r', 2, { tasks: 'wait' });
      expect(await staleIn(sim)).toEqual(['r 2 t']);
    },
  );

  test('dependsOnPast carries it past a holiday, and a range that is cleared or marked in one go leaves none', async () => {
    const sim = await simulateTo(NOW, [
      oneTask('d', { dependsOnPast: true }, ok, { skipDates: ['2024-01-03'] }),
    ]);
    await redo(sim, 'd', 2);
    expect(await staleIn(sim)).toEqual(['d 4 t', 'd 5 t']);
    const all = { from: '2024-01-01', to: '2024-01-05' };
    await sim.clear('d', all);
    await sim.work();
    expect(await staleIn(sim)).toEqual([]);
    await sim.mark('d', 'success', all);
    expect(await staleIn(sim)).toEqual([]);
  });

  test('history that is filled in before the first interval makes the short windows, and the past, stale', async () => {
    const sim = await simulateTo('2024-01-03', [...pipeline(), oneTask('p', { dependsOnPast: true })]);
    for (const id of ['w', 'm', 'p']) await sim.backfill(id, { from: '2023-12-31', to: '2023-12-31' });
    await sim.work();
    expect(await staleIn(sim)).toEqual(['p 1 t', 'r 1 t', 'p 2 t']);
  });

  test('a reader that was marked to go on without its input is stale once that comes', async () => {
    const sim = await simulateTo('2024-01-02', [
      oneTask('w', { writes: 'a' }, ok, { startPaused: true }),
      oneTask('r', { reads: 'a' }),
    ]);
    await sim.mark('r', 'success', on(1));
    await sim.work();
    expect(await staleIn(sim)).toEqual([]);
    await sim.resume('w');
    await sim.work();
    expect(await staleIn(sim)).toEqual(['r 1 t']);
  });

  test('history from before a read was declared is fresh until its input runs again', async () => {
    const sim = await simulateTo(
      NOW,
      ['w', 'm', 'r'].map((id) => oneTask(id, {})),
    );
    await sim.deploy(pipeline());
    expect(await staleIn(sim)).toEqual([]);
    await redo(sim, 'w', 5);
    expect(await staleIn(sim)).toEqual(['m 5 t', 'r 5 t']);
  });

  test('a run with no interval, and a DAG that runs once, take part', async () => {
    const setup = dag('once', { schedule: '@once' }, (d) => d.task('t', { writes: 'o' }, ok));
    const manual = dag('r', (d) => d.task('t', { reads: 'a' }, ok));
    const sim = await simulateTo('2024-01-03', [setup, manual, oneTask('w', { reads: 'o', writes: 'a' })]);
    await sim.trigger('r');
    await sim.work();
    await sim.clear('once', { id: 'once' });
    await sim.work();
    expect(await staleIn(sim)).toEqual(['w 1 t', 'w 2 t', 'r 3 t']);
  });

  test('retention keeps what a stale result needs, and an input that expires changes nothing', async () => {
    const sim = await simulateTo(NOW, pipeline(), { config: { retention: '3d' } });
    await redo(sim, 'w', 2);
    await sim.until('2024-01-08');
    await redo(sim, 'r', 3);
    await sim.until('2024-01-10 12:00');
    expect(await staleIn(sim)).toEqual(['m 2 t', 'r 3 t']);
    expect((await sim.runs('w'))[0].date).not.toBe('2024-01-03');
    await sim.until('2024-01-20');
    expect(await staleIn(sim)).toEqual([]);
  });
});

describe('touch', () => {
  const config = { datasets: { x: { external: true } } };
  const readers = [
    oneTask('late', { reads: 'x' }, ok, { schedule: '0 2 * * *', timezone: 'Asia/Tokyo' }),
    oneTask('week', { reads: { dataset: 'x', window: '2d' }, writes: 'y' }),
  ];

  test('makes stale the runs that read its dates, each time', async () => {
    const sim = await simulateTo(NOW, readers, { config });
    await sim.touch('x', on(2));
    expect(await staleIn(sim)).toEqual(['late 2 t', 'week 2 t', 'week 3 t']);
    await redo(sim, 'late', 2);
    expect(await sim.stale({ dag: 'late' })).toEqual([]);
    await sim.touch('x', { from: '2023-12-01', to: '2024-01-02' });
    await sim.work();
    expect(await sim.stale({ dag: 'late' })).toMatchObject([{ because: { dataset: 'x', ...on(1) } }, on(2)]);
    expect((await sim.datasets())[0].latest).toMatchObject(on(2));
  });

  test.each([
    ['y', on(2), /not external: t in week writes it/],
    ['z', on(2), /no external dataset "z"/],
    ['x', {}, /Say which dates/],
    ['x', { from: '2024-01-02' }, /Say which dates/],
    ['x', { date: '2024-01-02 14:00' }, /one partition for each date/],
    ['x', { from: '2024-01-03', to: '2024-01-02' }, /reversed/],
    ['x', { from: '1900-01-01', to: '2024-01-02' }, /limit of 4,000/],
  ])('refuses %s with %j', async (dataset, options, message) => {
    const sim = await simulateTo('2024-01-02', readers, { config });
    await expect(sim.touch(dataset, options)).rejects.toThrow(message);
    expect(await sim.stale()).toEqual([]);
  });
});
