import { MINUTE, SECOND } from './product.js';
import { answersAreTrue } from './checkers/answers.js';
import { backfillsKeepToPreviews } from './checkers/backfills.js';
import { releasesHold } from './checkers/releases.js';
import { confHolds } from './checkers/conf.js';
import { missesAreReported } from './checkers/deadlines.js';
import { failuresAreTold } from './checkers/failures.js';
import { jobsAreTracked } from './checkers/jobs.js';
import { limitsHold } from './checkers/limits.js';
import { lineIsFair } from './checkers/line.js';
import { oneOwner } from './checkers/ownership.js';
import { onlyTheLatestRuns } from './checkers/latest-only.js';
import { runsOnce } from './checkers/once.js';
import { pastIsAwaited } from './checkers/past.js';
import { poolsHold } from './checkers/pools.js';
import { endsAsPredicted } from './checkers/prediction.js';
import { nothingStalls } from './checkers/progress.js';
import { requestsAreObeyed } from './checkers/requests.js';
import { onlyHistoryExpires } from './checkers/retention.js';
import { setupsAreUndone } from './checkers/teardowns.js';
import { intervalsTile } from './checkers/tiling.js';
import { triggersStartOnce } from './checkers/triggers.js';
import { waitsEndInTime } from './checkers/waits.js';
import { workersAreTracked } from './checkers/workers.js';
import { countWork } from './count-work.js';
import { planBackfills } from './people/backfillers.js';
import { deployPlan } from './people/deploy.js';
import { planOperators, planTriggers, restoreAll } from './people/operators.js';
import { keepSignalling } from './people/signallers.js';
import { randomFeatures, randomPlan, randomSettings } from './plans.js';
import { randomOf } from './random.js';
import { randomTheme } from './themes.js';
import { calm } from './world/calm.js';
import { randomFaults } from './world/faults.js';
import { planMishaps } from './world/mishaps.js';
import { disturbSweep, withRetention } from './world/sweep.js';
import { createWorld } from './world/world.js';

const checkers = [
  triggersStartOnce,
  requestsAreObeyed,
  setupsAreUndone,
  answersAreTrue,
  intervalsTile,
  oneOwner,
  confHolds,
  releasesHold,
  pastIsAwaited,
  lineIsFair,
  waitsEndInTime,
  nothingStalls,
  limitsHold,
  poolsHold,
  backfillsKeepToPreviews,
  jobsAreTracked,
  workersAreTracked,
  missesAreReported,
  failuresAreTold,
  onlyTheLatestRuns,
  runsOnce,
  endsAsPredicted,
  onlyHistoryExpires,
  countWork,
];

/** New York's clocks go forward, they go back, and a date ends in UTC. */
const TURNS = ['2024-03-10T07:00Z', '2024-11-03T06:00Z', '2024-06-01T00:00Z'].map(Date.parse);

/** A time of faults, and then a calm in which everything must end. Throws at the first broken guarantee. */
export async function playSeed(seed, trace, plant) {
  const random = randomOf(seed);
  const theme = randomTheme(random);
  const has = randomFeatures(random, theme.features);
  const start = random.pick(TURNS) - random.between(0, 25 * MINUTE);
  const faultsLast = random.pick([15, 20, 30]) * MINUTE;
  const settings = withRetention(random, randomSettings(random, has), 0.1);
  const drivers = random.chance(0.5);
  const world = createWorld({ random, start, settings, checkers, drivers, poll: 15 * SECOND, trace, plant });
  world.count('seeds', Object.values(has).every(Boolean) ? 'with every feature' : 'with some features');
  world.count('themes', theme.name);

  const dags =
    (theme.dags ?? (random.chance(0.7) ? 1 : 2)) === 1
      ? [{ id: 'a', mostTasks: 6 }]
      : [
          { id: 'a', mostTasks: 3 },
          { id: 'b', mostTasks: 3, other: 'a' },
        ];
  for (const dag of dags) {
    const drawn = randomPlan(random, has, { ...dag, from: start, to: start + faultsLast - 10 * MINUTE });
    const plan = theme.bends(random, drawn);
    world.spawn('person', (engine) => deployPlan(world, engine, plan));
  }
  await world.runFor(SECOND);

  world.faults = randomFaults(random);
  world.note('the faults begin', { settings, drivers, faults: world.faults });
  planMishaps(world, faultsLast);
  planTriggers(world, faultsLast);
  if (has.people) planOperators(world, faultsLast, theme.actions);
  if (has.backfills) planBackfills(world, faultsLast, theme.backfill);
  if (has.waits) keepSignalling(world);
  await world.runFor(faultsLast);

  await calm(world, restoreAll);
  if (settings.retention) {
    await disturbSweep(world, start, () => {
      planOperators(world, 0, ['clear', 'trigger', 'mark', 'rollback']);
      if (has.backfills) planBackfills(world, 0, theme.backfill);
    });
    await calm(world, restoreAll);
  }
  return world.totals;
}
