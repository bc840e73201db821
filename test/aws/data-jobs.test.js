/** Each job, through the real SDK, against the bed's stand-in for its service and on the virtual clock. */
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { compile } from '../../src/dag/compile/compile.ts';
import { dag } from '../../src/index.ts';
import { athena, batch, emrServerless, glue, lambda } from '../../src/integrations/aws/index.ts';
import { simulate } from '../../src/testing/index.ts';
import { offlineEnvironment } from './bed/account.js';
import { openFrontDoor } from './bed/front-door.js';
import { dataServices } from './bed/services/data-services.js';
import { lambdaApi } from './bed/services/lambda-api.js';

const ROLE = 'arn:aws:iam::000000000000:role/Spark';
const OUTPUT = 's3://results/daily';
const JOBS = {
  athena: (text) =>
    athena({ query: 'insert into t values (?)', parameters: (ctx) => [text(ctx)], output: OUTPUT }),
  glue: (text) => glue({ job: 'clean', arguments: (ctx) => ({ day: text(ctx) }) }),
  emrServerless: (text) =>
    emrServerless({
      application: '00abc',
      role: ROLE,
      entryPoint: 's3://code/a.py',
      arguments: (ctx) => [text(ctx)],
    }),
  batch: (text) => batch({ queue: 'main', definition: 'train', command: (ctx) => ['echo', text(ctx)] }),
};
const day = (ctx) => ctx.date;
const isLaunch = ({ operation }) => /^(Start|Submit|Invoke)/.test(operation);

async function setUp(job, task = {}, options = {}) {
  const { services, work } = dataServices({ clock: { now: () => sim.now().getTime() } });
  const functions = lambdaApi({});
  const errors = [];
  const access = { allows: () => true };
  const door = await openFrontDoor({
    services: { ...services, lambda: functions },
    allows: (_, need) => access.allows(need),
    onError: (error) => void errors.push(error),
  });
  for (const [name, value] of Object.entries(offlineEnvironment(door.url))) vi.stubEnv(name, value);
  // The SDK would wait in real time between its own attempts.
  vi.stubEnv('AWS_MAX_ATTEMPTS', '1');
  const printed = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => {
    door.close();
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    expect(errors).toEqual([]);
  });
  const definition = dag('d', { schedule: '@daily' }, (d) => d.job('j', task, { ...job, readyMade: false }));
  const sim = await simulate([definition], { now: '2024-03-06', ...options });
  return {
    sim,
    work,
    door,
    access,
    printed,
    functions: functions.otherFunctions,
    pass: (minutes = 1) => sim.until(new Date(sim.now().getTime() + minutes * 60_000)),
    task: async () => (await sim.runs('d'))[0].tasks.j,
    clear: () => sim.clear('d', { date: '2024-03-05' }),
    /** The service takes the next launch, and its reply is lost. */
    loseReply() {
      const stop = door.intercept((call) => isLaunch(call) && (stop(), 'lose-reply'));
    },
  };
}

describe.each(Object.keys(JOBS))('%s', (name) => {
  async function begin(task, text = day, options) {
    const bed = await setUp(JOBS[name](text), task, options);
    return { ...bed, work: bed.work[name] };
  }

  test('launches once though the reply is lost, lists lag and its options change, and gives a link', async () => {
    const { work, pass, task, loseReply } = await begin({}, (ctx) => ctx.now().toISOString());
    work.settings.listedAfter = 25_000;
    loseReply();
    await pass(2);
    expect(work.all).toHaveLength(1);
    work.all[0].state = work.states.succeeded;
    await pass();
    const url = expect.stringMatching(`^https://console.aws.amazon.com/.*us-east-1#.*${work.all[0].id}$`);
    expect(await task()).toMatchObject({ state: 'success', tries: 1, output: { url } });
  });

  test('launches after all if the request that went unanswered launched nothing', async () => {
    const { work, pass, loseReply } = await begin();
    work.settings.isFull = true;
    loseReply();
    await pass(0);
    work.settings.isFull = false;
    await pass(2);
    expect(work.all).toHaveLength(1);
  });

  test('waits out a full quota and throttled checks, for longer than failed checks are borne', async () => {
    const { work, door, pass, task } = await begin();
    work.settings.isFull = true;
    await pass(35);
    expect((await task()).reason).toMatch(/ is busy: \w/);
    work.settings.isFull = false;
    const stop = door.intercept((call) => !isLaunch(call) && 'throttle');
    await pass(35);
    stop();
    work.all[0].state = work.states.succeeded;
    await pass(3);
    expect([work.all.length, await task()]).toMatchObject([1, { state: 'success', tries: 1 }]);
  });

  test.each([false, true])('is stopped by a clear before its next try (reply lost: %s)', async (isLost) => {
    const { work, door, pass, clear, loseReply } = await begin();
    const aliveAtLaunch = [];
    work.settings.listedAfter = 10_000;
    if (isLost) loseReply();
    await pass(0);
    const add = work.add;
    work.add = (...given) => (aliveAtLaunch.push(work.alive().length), add(...given));
    const stop = door.intercept(
      ({ operation }) => /Stop|Cancel|Term/.test(operation) && (stop(), 'throttle'),
    );
    await clear();
    await pass(3);
    expect(work.all.map(({ state }) => state)).toEqual([work.states.stopped, work.states.running]);
    expect(aliveAtLaunch).toEqual([0]);
  });

  test.each(['failed', 'stopped'])(
    "fails with the service's reason and a link if it %s, and not on an unknown state",
    async (end) => {
      const { work, pass, task } = await begin();
      await pass(0);
      work.all[0].state = 'PONDERING';
      await pass();
      expect((await task()).reason).toContain('is PONDERING');
      Object.assign(work.all[0], { state: work.states[end], reason: 'Out of memory.' });
      await pass();
      const reason = expect.stringMatching(
        `ended as ${work.states[end]}. Out of memory. See https://.*${work.all[0].id}$`,
      );
      expect(await task()).toMatchObject({ state: 'failed', reason });
    },
  );

  test('fails at once on a denial', async () => {
    const { access, pass, task } = await begin();
    access.allows = () => false;
    await pass(0);
    expect(await task()).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('The call was denied.'),
    });
  });

  test('launches one for each item', async () => {
    const { work, pass, task } = await begin({ each: ['item-a', 'item-b'] }, (ctx) => ctx.item);
    work.settings.isInstant = true;
    await pass();
    expect(work.all.map(({ input }) => /item-\w/.exec(JSON.stringify(input))[0]).sort()).toEqual([
      'item-a',
      'item-b',
    ]);
    expect((await task()).state).toBe('success');
  });

  test('sends no secret where others could read it', async () => {
    const job = JOBS[name](() => 'hunter2-hunter2');
    const start = async (ctx) => (await ctx.secret('key'), job.start(ctx));
    const { door, pass, task } = await setUp({ ...job, start }, {}, { secrets: { key: 'hunter2-hunter2' } });
    await pass(0);
    expect([door.calls, (await task()).reason]).toEqual([[], expect.stringContaining('the secret "key"')]);
  });
});

describe('an Athena query', () => {
  async function run(query, parameters, prepare) {
    const bed = await setUp(athena(() => ({ query, parameters, output: OUTPUT })));
    bed.work.athena.settings.isInstant = true;
    prepare?.(bed);
    await bed.pass();
    return { ...(await bed.task()), sent: bed.work.athena.all[0] };
  }

  test('keeps text as text, and every digit', async () => {
    const texts = ['2024-03-05', "O'Brien", "'); drop table t; --", '', '007', 'NULL', 'a\\', '$&?'];
    const values = [...texts, -1.5, 7, 9007199254740993n, true, null, new Date('2024-03-05T01:02:03.456Z')];
    const query = `select ${values.map((_, at) => `? as c${at}`).join()}, 1234567890123456789.10 as c0, 2.5::double as d, 'nan'::double as n`;
    const { output, sent } = await run(query, values);
    expect(sent.input.QueryString).toBe(query);
    expect(output.rows.map(Object.values)).toEqual([
      [
        ...texts,
        '-1.5',
        7,
        '9007199254740993',
        true,
        null,
        '2024-03-05 01:02:03.456',
        '1234567890123456789.10',
        2.5,
        'NaN',
      ],
    ]);
    expect(output).toMatchObject({ location: `${OUTPUT}/${sent.id}.csv`, bytesScanned: 12_345_678_901 });
  });

  test('gives all of its rows or none', async () => {
    expect((await run('select * from range(500)')).output.rows).toHaveLength(500);
    expect((await run('select * from range(501)')).output.rows).toBeNull();
    expect((await run("select repeat('x', 300000)")).output.rows).toBeNull();
    expect((await run("select 'a' as a")).output.rows).toEqual([{ a: 'a' }]);
    expect((await run('insert into t values (1)')).output).toMatchObject({ rows: [], rowsWritten: 3 });
  });

  test('succeeds though its rows may not be read', async () => {
    const deny = ({ access }) => (access.allows = ({ action }) => action !== 's3:GetObject');
    expect(await run('insert into t values (1)', [], deny)).toMatchObject({
      state: 'success',
      output: { rows: null },
    });
  });

  test.each([[undefined], [NaN], [{}], [['a']], [new Date(NaN)], ['x'.repeat(1023)]])(
    'is refused with bad parameter %#',
    async (value) => {
      expect(await run('select ?, ?', [1, value])).toMatchObject({
        state: 'failed',
        reason: expect.stringContaining('parameters[1]'),
        sent: undefined,
      });
    },
  );

  test('is not started by the cancel that looks for it', async () => {
    const { work, pass, sim, loseReply } = await setUp(JOBS.athena(day));
    work.athena.settings.isFull = true;
    loseReply();
    await pass(0);
    work.athena.settings.isFull = false;
    await sim.cancel('d', { date: '2024-03-05' });
    await pass();
    expect(work.athena.all.map(({ input }) => input.QueryString)).toEqual([
      expect.stringMatching(/^SELECT 1 /),
    ]);
  });
});

test.each([
  ['glue', 'Exceeded maximum concurrent compute capacity for your account'],
  ['emrServerless', 'ApplicationMaxCapacityExceededException: Worker could not be allocated'],
])(
  '%s launches again if a run is turned away for want of room, but not once it has done work',
  async (name, reason) => {
    const {
      work: { [name]: work },
      pass,
      task,
    } = await setUp(JOBS[name](day));
    await pass(0);
    Object.assign(work.all[0], { state: 'FAILED', reason, seconds: 0 });
    await pass(2);
    Object.assign(work.all[1], { state: 'FAILED', reason });
    await pass(2);
    expect([work.all.length, await task()]).toMatchObject([2, { state: 'failed', tries: 1 }]);
  },
);

describe('a Glue run', () => {
  test('is found on a later page, and has arguments that a script can read', async () => {
    const { work, pass, loseReply } = await setUp(JOBS.glue(day));
    loseReply();
    await pass(0);
    for (let other = 0; other < 5; other++) work.glue.add({ JobName: 'clean' });
    await pass(2);
    expect(work.glue.all.flatMap(({ input }) => input.Arguments ?? [])).toMatchObject([
      { '--day': '2024-03-05' },
    ]);
  });

  test("is followed into Glue's own retry, and a stop that fails under HTTP 200 holds up the next try", async () => {
    const {
      work: { glue: work },
      pass,
      clear,
    } = await setUp(JOBS.glue(day));
    Object.assign(work.settings, { maxRetries: 1, refusesStops: true });
    await pass(0);
    work.all[0].state = 'FAILED';
    await pass();
    work.add(work.all[0].input, { attempt: 1, previous: work.all[0].id });
    await clear();
    await pass();
    expect(work.all).toHaveLength(2);
    work.settings.refusesStops = false;
    await pass(10);
    expect(work.all.map(({ state }) => state)).toEqual(['FAILED', 'STOPPED', 'RUNNING']);
  });
});

describe('a Lambda function', () => {
  async function begin(handler, task) {
    const bed = await setUp(lambda({ function: 'score:live' }), task);
    const calls = [];
    bed.functions.set('score', {
      timeout: 300,
      handler: (event, { custom }) => (
        calls.push({ event, ...custom, at: bed.sim.now().getTime() }),
        handler()
      ),
    });
    return { ...bed, calls };
  }

  test('is called once the throttling ends, and its answer keeps every digit', async () => {
    const { door, calls, pass, task, printed } = await begin(() => '{"id":9007199254740993}');
    const stop = door.intercept(() => 'throttle');
    await pass(35);
    stop();
    await pass(3);
    expect(calls).toMatchObject([{ event: { date: '2024-03-05' } }]);
    expect(await task()).toMatchObject({
      state: 'success',
      tries: 1,
      output: { output: { id: '9007199254740993' } },
    });
    expect(printed).toHaveBeenCalledWith('%s', 'END RequestId: request-1');
  });

  test('fails with its error, which comes under HTTP 200', async () => {
    const { pass, task } = await begin(() => Promise.reject(new RangeError('No such day.')));
    await pass(0);
    expect((await task()).reason).toMatch(
      /request-1. RangeError: No such day. See https:.*#\/functions\/score\?/,
    );
  });

  test('is not called twice in a try whose answer is lost, and the try ends only when the call must have', async () => {
    const { calls, pass, task, loseReply } = await begin(() => '1');
    loseReply();
    await pass(5);
    expect((await task()).state).not.toBe('failed');
    await pass();
    expect(calls).toHaveLength(1);
    expect((await task()).reason).toMatch(`may or may not have run, as its answer was lost`);
    expect((await task()).reason).toContain(calls[0].millraceToken);
  });

  test('is not called again after a clear until the first call must have ended', async () => {
    const { calls, pass, clear, loseReply } = await begin(() => '1');
    loseReply();
    await pass(0);
    await clear();
    await pass(7);
    expect(calls[1].at - calls[0].at).toBeGreaterThan(300_000);
    expect(calls[1].millraceToken).not.toBe(calls[0].millraceToken);
  });

  test('is called for each item', async () => {
    const { calls, pass } = await begin(() => 'null', { each: ['a', 'b'] });
    await pass();
    expect(calls.map(({ event }) => event.item).sort()).toEqual(['a', 'b']);
  });

  test('may take as long as a function task', () => {
    const specOf = (task) =>
      compile(dag('d', (d) => d.job('j', task, lambda({ function: 'f' })))).spec.tasks[0];
    expect([specOf({}).timeout, specOf({}).onWorkers]).toEqual([600_000, undefined]);
    expect(specOf({ timeout: '16m' })).toMatchObject({ timeout: 960_000, onWorkers: true });
  });
});

test.each([
  [athena({ query: 'select 1' }), 'Athena refused to start it: No output location provided.'],
  [glue({ job: 'absent' }), 'Glue refused to start it: Job not found.'],
  [emrServerless({ application: 'absent', role: ROLE, hiveQuery: 's3://a/b' }), 'Application not found.'],
  [batch({ queue: 'absent', definition: 'd' }), 'Job queue not found.'],
  [lambda({ function: 'absent' }), 'Function not found.'],
  [athena(() => ({ sql: 'select 1' })), 'There is no option "sql"'],
  [athena(() => undefined), 'It takes an object of options'],
  [athena({ query: `select '${'x'.repeat(70_000)}'` }), 'more than the limit of 64,512'],
  [glue({ job: 'j', arguments: { a: '1', '--a': '2' } }), 'both with and without'],
])('a job that cannot start fails at once, and says why (%#)', async (job, words) => {
  const { pass, task } = await setUp(job);
  await pass(0);
  expect(await task()).toMatchObject({ state: 'failed', reason: expect.stringContaining(words) });
});

test.each([
  [athena({ query: "select '{{ ds }}'" }), "Airflow's {{ }} templates"],
  [athena({ query: 'select 1', workgroup: 'a' }), 'workGroup'],
  [athena({ query: 'select 1', output: 'results/' }), '"output" is "results/", which is not an s3:// URL'],
  [glue({}), 'It needs "job"'],
  [glue({ job: 'j', arguments: { n: 1 } }), '"arguments" must be an object whose values are strings'],
  [emrServerless({ application: 'a', role: ROLE }), 'Give either "entryPoint"'],
  [batch({ queue: 'q', definition: 'd', command: 'ls -l' }), 'not a list of strings'],
  [lambda({ function: '*' }), 'not the name or ARN of a function'],
])('a wrong option is a mistake at load (%#)', ({ mistakes }, words) => {
  expect(mistakes).toEqual([expect.stringContaining(words)]);
});

test.each([...Object.values(JOBS).map((make) => make(day)), lambda({ function: 'f' })])(
  'a simulation wants a stub (%#)',
  async (job) => {
    const definition = dag('d', { schedule: '@daily' }, (d) => d.job('j', job));
    await expect(simulate([definition])).rejects.toThrow('Give it a stub');
    const sim = await simulate([definition], { now: '2024-03-06', stubs: { j: () => ({ rows: [] }) } });
    await sim.until(sim.now());
    expect((await sim.runs('d'))[0].tasks.j).toMatchObject({ state: 'success', output: { rows: [] } });
  },
);
