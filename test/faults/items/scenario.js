/** The scenario of mapped tasks. It has the same world and faults as the other, with its own DAGs, people and checkers. */
import assert from 'node:assert/strict';
import { jobsAreTracked } from '../checkers/jobs.js';
import { poolsHold } from '../checkers/pools.js';
import { planBackfills } from '../people/backfillers.js';
import { randomSettings } from '../plans.js';
import { HOUR, MINUTE, SECOND } from '../product.js';
import { randomOf } from '../random.js';
import { noFaults, randomFaults } from '../world/faults.js';
import { planMishaps } from '../world/mishaps.js';
import { createWorld } from '../world/world.js';
import { itemLimitsHold } from './limits.js';
import { planPeople } from './people.js';
import { deployPlan, idOf, randomPlan } from './plans.js';
import { itemsEnd } from './progress.js';
import { createItemRecords } from './records.js';
import { itemsKeepReleases } from './releases.js';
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
  itemsKeepReleases,
  poolsHold,
  jobsAreTracked,
];

const START = Date.parse('2024-06-01T00:09Z');
const FAULTS_LAST = 20 * MINUTE;
/** Long enough for every late message and stalled call to arrive. */
const SHORTEST_CALM = 20 * MINUTE;
const PATIENCE = 12 * HOUR;
const RETENTION = 3 * HOUR;

/** Every task that was ever deployed keeps its code, so that the jobs of one that is gone can be cancelled. */
function keepOldCode(world, { tasks: first }) {
  const known = new Map();
  world.codeOf = (ref) => {
    const task = idOf(ref.task);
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

async function calm(world) {
  world.faults = noFaults;
  world.note('the faults stop');
  const until = world.clock.now() + PATIENCE;
  await world.runFor(SHORTEST_CALM);
  while (world.clock.now() < until && world.outstanding().length > 0) await world.runFor(5 * MINUTE);
  const left = world.outstanding();
  assert(left.length === 0, `Half a day after the faults stopped:\n${left.join('\n')}`);
}

export async function playItems(seed, trace, plant) {
  const random = randomOf(seed);
  const retention = random.chance(0.1) ? RETENTION : undefined;
  const settings = { ...randomSettings(random, {}), on: [], retention };
  const parts = { recordsFor: createItemRecords, sandboxFor: itemSandbox };
  const drivers = random.chance(0.5);
  const world = createWorld({ random, start: START, settings, checkers, drivers, trace, plant, parts });
  const plan = randomPlan(random, START, START + FAULTS_LAST - 10 * MINUTE);
  world.count('seeds', 'with mapped tasks');
  keepOldCode(world, plan);
  mirrorBlobs(world);
  world.spawn('person', (engine) => deployPlan(world, engine, plan));
  await world.runFor(SECOND);

  world.faults = randomFaults(random);
  world.note(JSON.stringify({ settings, drivers, faults: world.faults }));
  planMishaps(world, FAULTS_LAST);
  planPeople(world, FAULTS_LAST);
  if (plan.options.schedule && random.chance(0.5)) planBackfills(world, FAULTS_LAST);
  await world.runFor(FAULTS_LAST);
  await calm(world);
  if (retention) {
    const slices = world.records.slices().length;
    world.faults = randomFaults(random);
    await world.runFor(2 * RETENTION);
    await calm(world);
    if (world.records.slices().length < slices) world.count('work', 'seeds in which slices expired');
  }
  return world.totals;
}
