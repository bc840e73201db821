/** People who restate data and say so, who refresh, and who get in the way. */
import { earlierPlan } from '../people/deploy.js';
import { asPerson } from '../people/person.js';
import {
  cancel,
  clear,
  confirmRefresh,
  mark,
  MINUTE,
  previewRefresh,
  readDag,
  SECOND,
  steerBackfill,
  touch,
} from '../product.js';
import { withNewId } from '../renames.js';
import { DATES, deployPlan, EXTRA, RAW } from './plans.js';

const someResult = ({ random, data, records }) =>
  random.pick([...data.results.values()].filter(records.runOf));

/** Changes a source, and returns its name. Until somebody has told Millrace, that is `owed`. */
export function restate(world) {
  const result = world.random.chance(0.5) && someResult(world);
  const source = result ? result.key : world.random.pick(DATES);
  world.note(`restating ${source}`);
  world.data.restate(source);
  if (!result) world.unheard.add(source);
  async function tell(engine) {
    if (result)
      await clear(engine, await readDag(engine, result.dag), {
        id: world.records.runOf(result).id,
        tasks: result.task,
      });
    else await touch(engine, RAW, world.plant.request('touch', { date: source }));
    world.owed.delete(tell);
  }
  world.owed.add(tell);
  asPerson(world, 'restate', tell);
  return source;
}

/** Resolves to its id, if anything was stale. */
export async function refresh(engine, selection = {}) {
  const { token, taskInstances } = await previewRefresh(engine, selection);
  return taskInstances > 0 ? (await confirmRefresh(engine, { ...selection, token })).id : undefined;
}

async function inSomeRun(world, engine, act) {
  const result = someResult(world);
  if (result) await act(await readDag(engine, result.dag), world.records.runOf(result).id, result.task);
}

/** None changes what any result is made from, so none may make one stale or hide that it is. */
const edits = [
  function editOnlyCode() {
    return {};
  },
  function editLimits({ random }, { options }) {
    return {
      options: { ...options, [random.pick(['maxActiveRuns', 'maxActiveTasks'])]: random.between(1, 4) },
    };
  },
  /** It goes first, which renumbers all the others. */
  function addOrRemoveTask(_, { tasks }) {
    return { tasks: tasks[0].id === EXTRA ? tasks.slice(1) : [{ id: EXTRA, after: [] }, ...tasks] };
  },
  function renameKeepingHistory({ random, newId }, plan) {
    const task = random.pick(plan.tasks.filter(({ id, each }) => id !== EXTRA && !each));
    return task && withNewId(plan, task.id, newId());
  },
];

const someDag = ({ random }) => random.pick(['a', 'b', 'c']);

const actions = {
  push(world, engine) {
    const old = world.code.get(someDag(world));
    return deployPlan(world, engine, { ...old, ...world.random.pick(edits)(world, old) });
  },
  rollback: (world, engine) => deployPlan(world, engine, earlierPlan(world, someDag(world))),
  refresh: ({ random }, engine) => refresh(engine, { maxRuns: random.pick([1, 2, 16]) }),
  'refresh a part': ({ random }, engine) =>
    refresh(engine, { dag: random.pick(['a', 'b', 'c']), from: random.pick(DATES) }),
  async 'steer a refresh'({ random, records }, engine) {
    const backfill = records.backfills().at(-1);
    if (backfill)
      await steerBackfill(engine, backfill.id, random.pick(['pause', 'resume', 'cancel', 'retry']));
  },
  clear: (world, engine) =>
    inSomeRun(world, engine, (dag, id, tasks) =>
      clear(engine, dag, { id, tasks, downstream: world.random.chance(0.5) }),
    ),
  'mark failed': (world, engine) =>
    inSomeRun(world, engine, (dag, id, tasks) => mark(engine, dag, 'failed', { id, tasks })),
  cancel: (world, engine) => inSomeRun(world, engine, (dag, id) => cancel(engine, dag, { id })),
};

function act(world, name) {
  if (name === 'restate') restate(world);
  else asPerson(world, `${name} (datasets)`, (engine) => actions[name](world, engine));
}

/** Some of these actions, within a time. */
export function planActions(world, names, within) {
  for (const name of world.random.some(names))
    world.plan(world.random.between(0, within), () => act(world, name));
}

/** Each burst begins with a restatement, and the rest follow closely enough to race with it and with each other. */
export function planPeople(world, within) {
  const { random } = world;
  const names = [...Object.keys(actions), 'refresh', 'refresh', 'refresh', 'restate', 'push'];
  for (let bursts = random.pick([1, 3, 6]); bursts > 0; bursts--) {
    const at = random.between(0, within - 2 * MINUTE);
    world.plan(at, () => restate(world));
    for (let people = random.between(0, 5); people > 0; people--) {
      const name = random.pick(names);
      world.plan(at + random.between(0, random.pick([SECOND, 20 * SECOND, 2 * MINUTE])), () =>
        act(world, name),
      );
    }
  }
}
