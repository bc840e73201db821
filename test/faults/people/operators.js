/** People who clear, mark, cancel, trigger, pause, deploy and ask why while the engine works. */
import {
  cancel,
  clear,
  mark,
  MINUTE,
  readDag,
  retireOthers,
  SECOND,
  setPaused,
  trigger,
  why,
} from '../product.js';
import { randomConf, randomPools, randomSchedule } from '../plans.js';
import { withNewId, withoutIdleIds } from '../renames.js';
import { deployPlan, earlierPlan, resizePool } from './deploy.js';
import { asPerson } from './person.js';

/** Runs active are the likeliest, as that is where requests race with the engine. */
function someRun({ random, records }, plan) {
  const runs = records.runs(plan.id);
  const atWork = runs.filter(({ tasks }) => tasks.some(({ activeTask }) => activeTask));
  return random.pick(atWork.length > 0 && random.chance(0.6) ? atWork : runs.slice(-4))?.id;
}

function someRuns(world, plan) {
  const { random, clock } = world;
  if (!plan.options.schedule || random.chance(0.7)) return { id: someRun(world, plan) };
  const from = Math.floor((clock.now() - world.hindsight) / MINUTE - random.between(5, 40)) * MINUTE;
  return { from: new Date(from), to: new Date(from + 20 * MINUTE) };
}

function someTasks(world, plan) {
  const { random } = world;
  return {
    ...someRuns(world, plan),
    tasks: random.chance(0.7) ? random.pick(plan.tasks).id : undefined,
    upstream: random.chance(0.2),
    downstream: random.chance(0.5),
    failed: random.chance(0.15),
  };
}

const edits = [
  function editSchedule({ random }, { options }) {
    return { options: { ...options, ...(options.schedule && randomSchedule(random)) } };
  },
  function addTask({ random, newId }, { tasks }) {
    const after = random.chance(0.5) ? [random.pick(tasks).id] : [];
    const task = { id: newId(), after, rule: 'all_success', does: 'succeed', retries: 0, stumbles: 0 };
    // A task with no parent goes first, which renumbers all the others.
    return { tasks: after.length > 0 ? [...tasks, task] : [task, ...tasks] };
  },
  function renameTask({ random, newId }, { tasks }) {
    const { id, deadline } = random.pick(tasks);
    // The checkers follow no edit of a deadline, and a branch's new code could not choose in an old run.
    if (deadline || tasks.some(({ follow }) => follow?.includes(id))) return {};
    const name = newId();
    const renamed = (value) => JSON.parse(JSON.stringify(value).replaceAll(`"${id}"`, `"${name}"`));
    return {
      tasks: tasks.map((task) => ({
        ...task,
        ...renamed({ id: task.id, after: task.after, rule: task.rule, teardown: task.teardown }),
      })),
    };
  },
  function editLimits({ random }, { options }) {
    return {
      options: { ...options, [random.pick(['maxActiveRuns', 'maxActiveTasks'])]: random.between(1, 4) },
    };
  },
  function editPools({ random }, { tasks }) {
    const edited = random.pick(tasks.filter(({ kind }) => kind !== 'wait' && kind !== 'trigger'));
    return { tasks: tasks.map((task) => (task === edited ? { ...task, pools: randomPools(random) } : task)) };
  },
  function editOnlyCode() {
    return {};
  },
  function renameKeepingHistory({ random, newId }, plan) {
    return withNewId(plan, random.pick(plan.tasks).id, newId());
  },
  function removeTask({ random }, { tasks }) {
    const isNamed = (id) => tasks.some(({ after, follow }) => after.includes(id) || follow?.includes(id));
    const removed = tasks.length > 1 && random.pick(tasks.filter(({ id }) => !isNamed(id)));
    return { tasks: tasks.filter((task) => task !== removed) };
  },
];

/** Its tasks' code stays, as it does on old workers. */
function removeDag({ records }, engine, id) {
  const others = records.dags().filter((dag) => dag.id !== id);
  return retireOthers(
    engine,
    others.map(({ graph }) => graph),
    'A deploy left it out.',
  );
}

/** Each is given the DAG as the product `known` it, its `plan`, and the function by which a person `asks`. */
const actions = {
  clear(world, engine, { known, plan, asks }) {
    const selection = someTasks(world, plan);
    asks({ effect: 'clear', ...selection });
    return clear(engine, known, world.plant.request('clear', selection));
  },
  mark(world, engine, { known, plan, asks }) {
    const [state, selection] = [world.random.pick(['success', 'failed', 'skipped']), someTasks(world, plan)];
    asks({ effect: 'mark', state, ...selection });
    return mark(engine, known, state, selection);
  },
  cancel(world, engine, { known, plan, asks }) {
    const selection = someRuns(world, plan);
    asks({ effect: 'cancel', ...selection });
    return cancel(engine, known, world.plant.request('cancel', selection));
  },
  trigger(world, engine, { known, plan, asks }) {
    const { random } = world;
    // A new name may sort before or after those that came earlier.
    const newName = plan.options.schedule
      ? undefined
      : random.pick([undefined, `${random.pick('abc')}-${world.newId()}`]);
    const options = { id: random.chance(0.4) ? someRun(world, plan) : newName, conf: randomConf(random) };
    asks({ effect: 'trigger', ...options });
    return trigger(engine, known, options);
  },
  'pause or resume'(world, engine, { known, plan, asks }) {
    const { paused } = asks({ paused: !world.records.dag(plan.id).paused });
    return setPaused(engine, known, paused);
  },
  why: (world, engine, { known, plan }) => why(engine, known, { id: someRun(world, plan) }),
  deploy(world, engine, { plan: { id }, asks }) {
    if (world.random.chance(0.15)) return removeDag(world, engine, id);
    const old = world.code.get(id);
    const { plan } = asks({ plan: withoutIdleIds({ ...old, ...world.random.pick(edits)(world, old) }) });
    world.workers.fleet.version = world.newId();
    return deployPlan(world, engine, plan);
  },
  rollback(world, engine, { plan: { id }, asks }) {
    const { plan } = asks({ plan: earlierPlan(world, id) });
    world.workers.fleet.version = world.newId();
    return deployPlan(world, engine, plan);
  },
  'resize a pool': resizePool,
};

function act(world, name, dag) {
  asPerson(world, name, async (engine, asks) => {
    const known = await readDag(engine, dag);
    const plan = world.records.planOf(known);
    await actions[name](world, engine, { known, plan, asks: (request) => asks({ dag, ...request }) });
  });
}

/** People come in bursts, so that their requests race with each other too. They mostly take the `favoured` actions. Within no time, they come at once. */
export function planOperators(world, within, favoured) {
  const { random } = world;
  for (let bursts = random.pick(within > 0 ? [2, 5, 12] : [2, 4]); bursts > 0; bursts--) {
    const at = random.between(0, Math.max(within - MINUTE, 2 * SECOND));
    for (let people = random.between(1, 3); people > 0; people--) {
      const names = favoured.length > 0 && random.chance(0.6) ? favoured : Object.keys(actions);
      const [name, id] = [random.pick(names), random.pick([...world.code.keys()])];
      world.plan(at + random.between(0, random.pick([100, 30 * SECOND])), () => act(world, name, id));
    }
  }
}

/** A DAG with no schedule has only the runs that somebody triggers. */
export function planTriggers(world, within) {
  const { random, clock } = world;
  for (const { id, options } of world.code.values())
    for (let left = options.schedule ? 0 : random.between(1, 6); left > 0; left--)
      clock.after(random.between(0, within / 2), () => act(world, 'trigger', id));
}

/** Resumes each DAG that is paused, and deploys each that was removed. */
export function restoreAll(world) {
  for (const { id } of world.records.dags().filter(({ absent }) => absent))
    world.spawn('person', (engine) => deployPlan(world, engine, world.code.get(id)));
  for (const { id } of world.records.dags().filter(({ paused }) => paused))
    world.spawn('person', async (engine) => setPaused(engine, await readDag(engine, id), false));
}
