/** The scenario of datasets (G12). Its tasks compute real values, which are compared with a rebuild from nothing. */
import assert from 'node:assert/strict';
import { requestsChooseReleases } from '../checkers/pins.js';
import { onlyHistoryExpires } from '../checkers/retention.js';
import { asPerson } from '../people/person.js';
import { randomSettings } from '../plans.js';
import { clear, HOUR, listStale, MINUTE, readDag, SECOND, steerBackfill } from '../product.js';
import { randomOf } from '../random.js';
import { SHORTEST_CALM } from '../world/calm.js';
import { noFaults, randomFaults } from '../world/faults.js';
import { planMishaps } from '../world/mishaps.js';
import { disturbSweep, withRetention } from '../world/sweep.js';
import { createWorld } from '../world/world.js';
import { createData } from './data.js';
import { planActions, planPeople, refresh, restate } from './people.js';
import { deployPlan, newsPlan, randomPlans, RAW } from './plans.js';
import { createDatasetRecords } from './records.js';
import { datasetSandbox } from './sandbox.js';

/** G9: while nobody pushes, a refresh runs the current code, in every item too. */
const refreshesRunCurrentCode = (world) => ({
  tryStarted({ name, request: { dag, release } }) {
    if (world.onlyRefreshes)
      assert.equal(release, world.records.dag(dag).release, `G9: ${name} is refreshed by earlier code`);
  },
});

const checkers = [requestsChooseReleases, refreshesRunCurrentCode, onlyHistoryExpires];

const START = Date.parse('2024-06-01T00:09Z');
const FAULTS_LAST = 15 * MINUTE;
const PATIENCE = 12 * HOUR;

async function ask(world, act) {
  let answer;
  world.spawn('person', async (engine) => (answer = { value: await act(engine) }));
  while (!answer) await world.runFor(SECOND / 4);
  return answer.value;
}

/** Repairs what people have left paused, failed or untold, until every run has succeeded. */
async function settle(world, least = MINUTE) {
  const { records, clock } = world;
  world.faults = noFaults;
  await world.runFor(least);
  for (const until = clock.now() + PATIENCE; ; await world.runFor(2 * MINUTE)) {
    const backfills = records.backfills().filter(({ state }) => !/success|failed|cancelled/.test(state));
    // A run that has moved to a graph with one more task was never asked for that.
    const runs = records.allRuns().filter(({ state }) => state !== 'success' && state !== 'partial');
    const left = [
      ...[...backfills, ...runs].map(({ id, state }) => `${id} is ${state}`),
      ...world.outstanding(),
    ];
    if (left.length + world.owed.size === 0) return;
    assert(clock.now() < until, `G3: these never end: ${left.join(', ')}`);
    for (const tell of world.owed) asPerson(world, 'restate', tell);
    for (const { id, state } of backfills)
      if (state === 'paused') asPerson(world, 'repair', (engine) => steerBackfill(engine, id, 'cancel'));
    for (const { dag, id } of runs)
      asPerson(world, 'repair', async (engine) =>
        clear(engine, await readDag(engine, dag), { id, failed: true }),
      );
  }
}

/** Every wrong value must be listed as stale, unless its run has expired. Returns what is listed. */
async function requireNoWrongFresh(world) {
  const { records, data } = world;
  const { items } = await ask(world, (engine) => listStale(engine, {}));
  const stale = items.map(records.keyOfTask);
  const hasExpired = (result) => !records.runOf(result) && result.end <= records.dag(result.dag).expiredUntil;
  for (const [key, value] of data.rebuild())
    assert(
      records.values.get(key) === value || stale.includes(key) || hasExpired(data.results.get(key)),
      `G12: ${key} is wrong, and counts as fresh`,
    );
  return stale;
}

/** With `faults`, the refresh meets those. */
async function refreshAll(world, faults) {
  const listed = await requireNoWrongFresh(world);
  for (let left = listed.length; left > 0; left--) world.count('work', 'stale results');
  world.onlyRefreshes = !faults;
  const id = await ask(world, (engine) => refresh(engine));
  if (faults) {
    world.faults = faults;
    planActions(world, ['push', 'rollback'], MINUTE);
    await world.runFor(FAULTS_LAST / 3);
  }
  await settle(world, faults && SHORTEST_CALM);
  // The faults may have killed its driver too often.
  if (faults && world.records.backfills().some((one) => one.id === id && one.state === 'failed')) {
    await ask(world, (engine) => steerBackfill(engine, id, 'retry'));
    await settle(world);
  }
  world.onlyRefreshes = false;
  const left = await requireNoWrongFresh(world);
  assert(left.length === 0, `G12: a refresh left these stale: ${left.join(', ')}`);
}

/** Retention must keep all that the refresh of a stale result needs, also while that refresh is under way. */
async function expireWhileStale(world) {
  restate(world);
  await settle(world, 2 * MINUTE);
  await disturbSweep(world, START, () =>
    planActions(world, ['refresh', 'refresh a part', 'rollback'], 3 * SECOND),
  );
  await settle(world, SHORTEST_CALM);
  await refreshAll(world);
}

export async function playDatasets(seed, trace, plant) {
  const random = randomOf(seed);
  const datasets = { [RAW]: { external: true } };
  const settings = withRetention(random, { ...randomSettings(random, {}), on: [], datasets }, 0.25);
  const parts = { recordsFor: createDatasetRecords, sandboxFor: datasetSandbox };
  const drivers = random.chance(0.5);
  const world = createWorld({ random, start: START, settings, checkers, drivers, trace, plant, parts });
  const plans = randomPlans(random);
  Object.assign(world, { data: createData(plans), ran: new Set(), owed: new Set(), unheard: new Set() });
  world.count('seeds', 'with datasets');
  for (const plan of [...plans, newsPlan()]) await ask(world, (engine) => deployPlan(world, engine, plan));

  const faults = (world.faults = randomFaults(random));
  world.note('the faults begin', { settings, drivers, faults });
  planMishaps(world, FAULTS_LAST);
  planPeople(world, FAULTS_LAST);
  await world.runFor(FAULTS_LAST);
  await settle(world, SHORTEST_CALM);
  await refreshAll(world);

  // All is fresh now, so it is known exactly what one more change must run.
  const before = world.data.rebuild();
  world.ran.clear();
  const needed = world.data.mustRun(restate(world), before);
  await settle(world, 2 * MINUTE);
  await refreshAll(world, faults);
  for (const key of world.ran) assert(needed.includes(key), `G12: ${key} ran again, and did not need to`);
  for (const key of needed) assert(world.ran.has(key), `G12: ${key} has a new input, and did not run again`);
  assert(world.unheard.size === 0, `G12: no run was told of the touch of ${[...world.unheard].join(', ')}`);
  if (settings.retention) await expireWhileStale(world);
  return world.totals;
}
