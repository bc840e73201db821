/** Today's code opens what each version stored. `test/fixtures/README.md` says how the fixtures are made. */
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { remoteOperations } from '../../dist/src/api/client.js';
import { serveOnLoopback } from '../../dist/src/api/loopback-server.js';
import { outputs } from '../../dist/src/api/outputs.js';
import { routes } from '../../dist/src/api/routes.js';
import { dynamoTable } from '../../dist/src/aws/dynamo-table.js';
import { s3Blobs } from '../../dist/src/aws/s3-blobs.js';
import { HOUR } from '../../dist/src/core/time/duration.js';
import { systemClock } from '../../dist/src/engine/adapters/system-clock.js';
import { readDag } from '../../dist/src/engine/reads/known-dag.js';
import { variableRecords } from '../../dist/src/engine/records/variables.js';
import { openCode } from '../../dist/src/local/code.js';
import { startDev } from '../../dist/src/local/dev.js';
import { openWorkspace } from '../../dist/src/local/workspace.js';
import { startDynamo, startSqsAndS3 } from '../ports/stand-ins.js';
import { createProject, tasksOf } from '../support/project.js';
import { FIXTURES, restoreDump } from './dump.js';
import { endOf, expectDataEnded, expectResultsKept } from './endings.js';
import { readHistory } from './history.js';
import { compareVersions, copyProject } from './projects.js';

const OPENED_AT = Date.parse('2024-03-05T03:00Z');
/** These read no stored record, but an AWS account, EC2's prices and the project's files. */
const NOT_STORED = ['compareReleases', 'getTarget', 'checkStack', 'rankZones', 'getCode'];

/** Each look is a call of the API, so it looks less often than a test of files does. */
const until = (check) => vi.waitUntil(check, { timeout: 90_000, interval: 250 });

/** Each gives the ports that differ from those of the state folder in `home`. */
const openers = {
  local(fixture, home) {
    cpSync(join(fixture, 'state'), home, { recursive: true });
    return {};
  },
  async aws(fixture) {
    const [dynamo, store] = await Promise.all([startDynamo(), startSqsAndS3()]);
    onTestFinished(() => Promise.all([dynamo.close(), store.close()]));
    const { client: dynamodb, tableName: TableName } = dynamo;
    await restoreDump(fixture, { dynamodb, TableName, s3: store.s3, Bucket: store.bucket });
    const table = dynamoTable(dynamodb, TableName);
    // DynamoDB confirms no write before it is safe, so the local engine has nothing to sync.
    return { table: { ...table, ahead: table, sync() {} }, blobs: s3Blobs(store.s3, store.bucket) };
  },
};

/** Serves a copy of a fixture. No engine runs until `start` is called. */
async function open(version, place) {
  const root = copyProject(version, place, createProject().path('.'));
  const paths = { root, dags: join(root, 'dags'), home: createProject().path('state') };
  const ports = await openers[place](join(FIXTURES, version, place), paths.home);
  const code = openCode(paths);
  const local = openWorkspace(paths);
  let offset = OPENED_AT - Date.now();
  const clock = { ...systemClock, now: () => Date.now() + offset };
  let engine = { ...local.engine, ...ports, clock, settings: (await code.loadConfig()).settings };
  const errors = [];
  const onError = (error) => errors.push(error);
  const server = await serveOnLoopback({ port: 0, engine: () => engine, user: 'tester', onError });
  let stop;
  onTestFinished(async () => {
    await stop?.();
    await Promise.all([server.close(), code.close()]);
    local.close();
  });
  return {
    api: remoteOperations(server.url, {}),
    errors,
    stateOfDag: async (id) => (await readDag(engine, id)).state,
    variable: async (name) => (await variableRecords.read(engine.table, name))?.value,
    advance: (ms) => (offset += ms),
    async start() {
      const onProject = (_, running) => (engine = running);
      const workspace = { ...local, engine, table: engine.table };
      ({ stop } = await startDev(workspace, code, { onProject, onAlert() {}, onError }));
    },
  };
}

/** Calls every read of the API on every subject, and holds each answer to its schema. */
async function readEverything(api, { connectionTest }, hasItems) {
  const unread = new Set(Object.keys(routes).filter((name) => routes[name].method === 'GET'));
  async function read(name, input = {}) {
    unread.delete(name);
    return outputs[name].parse(await api[name](input));
  }
  const readEach = (names, input) => Promise.all(names.map((name) => read(name, input)));
  await readEach([
    'listAudit',
    'listPools',
    'listReleases',
    'listDatasets',
    'listStale',
    'getWorkers',
    'listScaling',
    'listConnections',
    'getCaller',
    'listMistakes',
  ]);
  await read('getConnectionTest', { name: 'warehouse', id: connectionTest });
  await read('checkRange', { dag: 'prices', from: '2024-02-27', to: '2024-03-04' });
  for (const { id } of (await read('listBackfills')).items) await read('getBackfill', { id });
  for (const { log } of (await read('listEvents')).items.flatMap(({ deliveries }) => deliveries))
    if (log) expect((await read('getCallbackLog', { id: log })).text).toContain('The pager is down.');
  for (const { dag } of (await read('listDags')).items) {
    await readEach(
      [
        'getDag',
        'getGraph',
        'matchTasks',
        'listComing',
        'getGrid',
        'getTrends',
        'listShadows',
        'getSavings',
        'listFailed',
      ],
      { dag },
    );
    await read('getCalendar', { dag, year: 2024 });
    for (const { run: id } of (await read('listRuns', { dag })).items) {
      await readEach(['getTimeline', 'why', 'listMapped'], { dag, id });
      for (const [task, { tries, items }] of Object.entries((await read('getRun', { dag, id })).tasks)) {
        const parts = items ? (await read('listItems', { dag, id, task })).items : [{ tries }];
        for (const { index: item } of parts.filter((part) => part.tries > 0))
          await readEach(['getTask', 'getOutput', 'getOutputText', 'getLog'], { dag, id, task, item });
      }
    }
  }
  expect([...unread].sort()).toEqual([...NOT_STORED, ...(hasItems ? [] : ['listItems'])].sort());
}

describe.each(readdirSync(FIXTURES))('the state that %s stored', (version) => {
  test.each(Object.keys(openers))(
    '%s: it reads as it did, and its work is carried to the end',
    async (place) => {
      const fixture = join(FIXTURES, version, place);
      const { ids, history } = JSON.parse(readFileSync(join(fixture, 'answers.json'), 'utf8'));
      const { api, errors, advance, start, stateOfDag, variable } = await open(version, place);
      const hasData = compareVersions(version, '0.2.0') >= 0;
      expect(await readHistory(api)).toMatchObject(history);
      await readEverything(api, ids, hasData);

      const failed = async () => (await api.listFailed({ dag: 'prices' })).items.map(({ date }) => date);
      expect(await failed()).toEqual(['2024-03-02']);
      if (hasData && place === 'aws') {
        expect(await variable('cursor')).toEqual({ value: '42' });
        // Its tasks are pinned to releases that only a stack can run, so `upgrade.test.js` carries them to the end.
        return;
      }

      await start();
      await until(async () => (await stateOfDag('prices')).unlistedFrom === undefined);
      expect(await failed()).toEqual(['2024-03-02']);
      await api.signal({ dag: 'release', id: 'first', name: 'approved', payload: 'late' });
      const stateOf = async (dag, date) => (await api.why({ dag, date })).state;
      expect(await stateOf('prices', '2024-03-02')).toBe('failed');
      await api.clear({ dag: 'prices', date: '2024-03-02', failed: true });
      await until(
        async () =>
          (await api.listBackfills({})).items.find(({ dag }) => dag === 'prices').state === 'success',
      );
      const hasEnded = async ({ dag, run }) => !(await api.why({ dag, id: run })).unfinished;
      // This job starts only now, so its first check is an hour away.
      const secondJob = history.runs.find(({ dag, run }) => dag === 'training' && run === 'second');
      for (const run of history.runs) if (run !== secondJob) await until(() => hasEnded(run));
      await until(
        async () => (await api.getTask({ dag: 'training', id: 'second', task: 'train' })).state === 'waiting',
      );
      const deliveries = async () => (await api.listEvents({})).items.flatMap((view) => view.deliveries);
      await until(async () => (await deliveries()).every(({ state }) => state === 'done'));
      await until(async () =>
        (await api.listEvents({})).items.some(({ event }) => event.type === 'deadline.recovered'),
      );
      if (hasData) await expectDataEnded({ api, until }, place);
      advance(HOUR);
      await until(() => hasEnded(secondJob));
      await until(async () => (await api.listPools({})).items.find(({ name }) => name === 'gpu').used === 0);

      await api.steerBackfill({ id: ids.cancelled, action: 'retry' });
      await api.signal({ dag: 'paused', date: '2024-01-01', name: 'open' });
      await until(async () => (await stateOf('paused', '2024-01-01')) === 'success');
      await until(async () => (await stateOf('paused', '2024-01-02')) === 'running');

      const { runs } = await readHistory(api);
      expect(runs.filter((run) => run.state !== endOf(run))).toMatchObject([
        { dag: 'paused', date: '2024-01-02' },
      ]);
      expect(runs.filter(({ dag }) => dag === 'prices').map((run) => tasksOf(run, 'output').load)).toEqual(
        Array(6).fill(300),
      );
      const outputOf = (dag, id, task) =>
        runs.find((one) => one.dag === dag && one.run === id).tasks[task].output;
      expect(outputOf('release', 'first', 'ship')).toEqual(['late', null]);
      expect(outputOf('release', 'second', 'ship')).toEqual(['early', 1000]);
      expect(outputOf('training', 'first', 'train')).toEqual({ startedEarly: true, run: 'first' });
      expect(outputOf('training', 'second', 'train')).toEqual({ startedEarly: false, run: 'second' });
      const { tries } = await api.getTask({ dag: 'crash', task: 'hangs' });
      expect(tries.map(({ outcome }) => outcome).sort()).toEqual(['lost', 'succeeded']);
      expect(await api.getDag({ dag: 'paused' })).toMatchObject({ paused: true });
      expectResultsKept(history, runs);
      expect(errors).toEqual([]);
    },
  );
});
