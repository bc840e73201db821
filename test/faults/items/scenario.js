/** The scenario of mapped tasks. It has the same world and faults as the other, with its own DAGs, people and checkers. */
import { missesAreReported } from '../checkers/deadlines.js';
import { failuresAreTold } from '../checkers/failures.js';
import { jobsAreTracked } from '../checkers/jobs.js';
import { requestsChooseReleases } from '../checkers/pins.js';
import { poolsHold } from '../checkers/pools.js';
import { onlyHistoryExpires } from '../checkers/retention.js';
import { intervalsTile } from '../checkers/tiling.js';
import { workersAreTracked } from '../checkers/workers.js';
import { planBackfills } from '../people/backfillers.js';
import { randomSettings } from '../plans.js';
import { MINUTE, SECOND } from '../product.js';
import { randomOf } from '../random.js';
import { calm } from '../world/calm.js';
import { randomFaults } from '../world/faults.js';
import { planMishaps } from '../world/mishaps.js';
import { disturbSweep, withRetention } from '../world/sweep.js';
import { createWorld } from '../world/world.js';
import { itemLimitsHold } from './limits.js';
import { planPeople } from './people.js';
import { deployPlan, randomPlan } from './plans.js';
import { itemsEnd } from './progress.js';
import { createItemRecords } from './records.js';
import { requestsReachItems } from './requests.js';
import { resultsFitLists } from './results.js';
import { itemsFollowRules } from './rules.js';
import { itemSandbox } from './sandbox.js';

const checkers = [
  resultsFitLists,
  itemsFollowRules,
  requestsReachItems,
  itemLimitsHold,
  itemsEnd,
  requestsChooseReleases,
  intervalsTile,
  poolsHold,
  jobsAreTracked,
  workersAreTracked,
  missesAreReported,
  failuresAreTold,
  onlyHistoryExpires,
];

const START = Date.parse('2024-06-01T00:09Z');
const FAULTS_LAST = 20 * MINUTE;

/** Every task that was ever deployed keeps its code, so that the jobs of one that is gone can be cancelled. */
function keepOldCode(world, { tasks: first }) {
  const known = new Map();
  world.codeOf = ({ task }) => {
    if (known.has(task)) return known.get(task);
    for (const one of [...first, ...world.code.get('a').tasks]) {
      const children = first.filter(({ after }) => after.includes(one.id)).map(({ id }) => id);
      if (!known.has(one.id)) known.set(one.id, { ...one, children });
    }
    return known.get(task) ?? { id: task, after: [] };
  };
}

/** Checkers cannot wait for a read. */
function mirrorBlobs({ blobs, records }) {
  const { put } = blobs;
  blobs.put = (key, text) => (records.blobs.set(key, text), put(key, text));
}

export async function playItems(seed, trace, plant) {
  const random = randomOf(seed);
  const has = { workers: random.chance(0.35), deadlines: random.chance(0.3) };
  const settings = withRetention(random, randomSettings(random, has), 0.1);
  const parts = { recordsFor: createItemRecords, sandboxFor: itemSandbox };
  const drivers = random.chance(0.5);
  const world = createWorld({
    random,
    start: START,
    settings,
    checkers,
    drivers,
    poll: 15 * SECOND,
    trace,
    plant,
    parts,
  });
  const plan = randomPlan(random, has, START, START + FAULTS_LAST - 10 * MINUTE);
  world.count('seeds', 'with mapped tasks');
  keepOldCode(world, plan);
  mirrorBlobs(world);
  world.spawn('person', (engine) => deployPlan(world, engine, plan));
  await world.runFor(SECOND);

  world.faults = randomFaults(random);
  world.note('the faults begin', { settings, drivers, faults: world.faults });
  planMishaps(world, FAULTS_LAST);
  planPeople(world, FAULTS_LAST);
  if (plan.options.schedule && random.chance(0.5)) planBackfills(world, FAULTS_LAST);
  await world.runFor(FAULTS_LAST);
  await calm(world);
  if (settings.retention) {
    await disturbSweep(world, START, () => {
      planPeople(world, 0);
      if (plan.options.schedule && random.chance(0.5)) planBackfills(world, 0);
    });
    await calm(world);
  }
  return world.totals;
}
