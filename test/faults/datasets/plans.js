/** Three DAGs over four past days, which are made from each other by every kind of edge, and one that runs on updates. */
import { withSliceSize } from '../items/plans.js';
import { deployer, graphOf } from '../people/deploy.js';
import { dag, HOUR } from '../product.js';
import { withRenames } from '../renames.js';

export const DAY = 24 * HOUR;
export const DATES = ['2024-05-27', '2024-05-28', '2024-05-29', '2024-05-30'];
export const RAW = 'raw';
export const NEWS = 'news';
/** A task that a push adds, and that makes no data. */
export const EXTRA = 'extra';

const SCHEDULES = { [DAY / 2]: '0 */12 * * *', [DAY]: '@daily' };
const body = () => undefined;

/** A task that is `coarse` has only two values, so that it often makes the same again. */
function randomTask(random, id, earlier, others) {
  const task = {
    id,
    after: random.some(earlier).map((one) => one.id),
    past: random.chance(0.15),
    fingerprints: random.chance(0.5),
    coarse: random.chance(0.4),
    raw: random.chance(others.length === 0 ? 0.6 : 0.1),
  };
  if (others.length === 0 || (earlier.length > 0 && random.chance(0.5))) return task;
  const source = { ...random.pick(others), days: random.pick([1, 1, 2, 3]), back: random.pick([0, 0, 1]) };
  return { ...task, source, waits: random.chance(0.4) };
}

export function randomPlans(random) {
  const others = [];
  const mapsIn = random.pick(['a', 'b', 'c', undefined, undefined, undefined]);
  return ['a', 'b', 'c'].map((id) => {
    const tasks = [];
    for (let left = random.between(1, 3); left > 0; left--)
      tasks.push(randomTask(random, `t${tasks.length}`, tasks, others));
    if (id === mapsIn) random.pick(tasks).each = ['x', 'y', 'z'];
    others.push(...tasks.map((task) => ({ dag: id, task: task.id })));
    const period = id === 'a' && random.chance(0.4) ? DAY / 2 : DAY;
    return { id, options: {}, tasks, sliceSize: 2, period, autoRefresh: random.chance(0.25) };
  });
}

function addTask(d, id, task) {
  const { source, waits } = task;
  const span = source && {
    window: source.days > 1 ? `${source.days}d` : undefined,
    offset: source.back > 0 ? `-${source.back}d` : undefined,
  };
  if (waits) d.wait(`${task.id}_wait`, { dag: source.dag, task: source.task, ...span });
  const options = {
    after: waits ? [...task.after, `${task.id}_wait`] : task.after,
    reads: [task.raw && RAW, source && !waits && { dataset: `${source.dag}.${source.task}`, ...span }].filter(
      Boolean,
    ),
    writes: `${id}.${task.id}`,
    dependsOnPast: task.past,
    each: task.each,
    retries: 50,
    retryDelay: '5s',
  };
  d.task(task.id, options, body);
}

export const newsPlan = () => ({ id: NEWS, options: {}, tasks: [{ id: 't' }] });

function dagOf({ id, options, tasks, period, autoRefresh }) {
  if (id === NEWS)
    return dag(id, { schedule: { on: RAW }, maxActiveRuns: 1 }, (d) =>
      d.task('t', { retries: 50, retryDelay: '5s' }, body),
    );
  const dates = { schedule: SCHEDULES[period], start: DATES[0], end: DATES.at(-1), catchup: 'all' };
  return dag(id, { ...options, ...dates, autoRefresh: autoRefresh ? '30d' : undefined }, (d) => {
    for (const task of tasks) addTask(d, id, task);
  });
}

export const deployPlan = deployer((plan) =>
  graphOf(dagOf(plan), (spec) => withRenames(withSliceSize(spec, plan), plan)),
);
