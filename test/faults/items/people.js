/** People who clear, mark and cancel mapped tasks and single items, and who push edits and go back meanwhile. */
import { earlierPlan, resizePool } from '../people/deploy.js';
import { asPerson } from '../people/person.js';
import { cancel, clear, mark, MINUTE, readDag, SECOND, trigger, why } from '../product.js';
import { deployPlan, nameIn, plainTask } from './plans.js';

function someRun({ random, records }) {
  const runs = records.mappedRuns();
  const atWork = runs.filter(({ maps }) => [...maps.values()].some(({ walk }) => walk));
  return random.pick(atWork.length > 0 && random.chance(0.7) ? atWork : runs)?.id;
}

/** Its list may have changed by the time that the request arrives. */
function someItem({ random, records }) {
  const slice = random.pick(records.slices().filter(({ items }) => items.length > 0));
  if (!slice) return undefined;
  const { index, tasks } = random.pick(slice.items);
  return { id: slice.owner, tasks: nameIn(random.pick(tasks).plan), item: index };
}

function someTasks(world, plan) {
  const { random } = world;
  const task = random.pick(plan.tasks);
  const whole = { id: someRun(world), tasks: random.chance(0.85) ? nameIn(task) : undefined };
  return {
    ...((random.chance(0.6) && someItem(world)) || whole),
    upstream: random.chance(0.1),
    downstream: random.chance(0.5),
    failed: random.chance(0.25),
  };
}

const isNamed = ({ tasks, maps }, id) =>
  tasks.some(({ after, teardown }) => after.includes(id) || teardown === id) ||
  Object.values(maps).some(({ each }) => each === id);

const edits = [
  /** It goes first, which renumbers all the others. */
  function addTask({ newId }, { tasks }) {
    return { tasks: [plainTask(newId()), ...tasks] };
  },
  function addToGroup({ random, newId }, { tasks }) {
    const parent = random.pick(tasks.filter(({ map, does }) => map === 'g' && !does));
    if (!parent) return {};
    const task = plainTask(`g.${newId()}`, random.chance(0.5) ? [parent.id] : [], 'g');
    return { tasks: tasks.toSpliced(tasks.indexOf(parent) + task.after.length, 0, task) };
  },
  function removeTask({ random }, plan) {
    const isChosen = ({ after }) => plan.tasks.some(({ id, does }) => does && after.includes(id));
    const free = plan.tasks.filter((task) => !isNamed(plan, task.id) && !isChosen(task));
    const removed = plan.tasks.length > 1 && random.pick(free);
    const tasks = plan.tasks.filter((task) => task !== removed);
    const maps = Object.entries(plan.maps).filter(([id]) => tasks.some(({ map }) => map === id));
    return { tasks, maps: Object.fromEntries(maps) };
  },
  function renameTask({ random }, { tasks }) {
    // A branch's code would name its children wrongly in an old run.
    const isChosen = ({ after }) => tasks.some(({ id, does }) => does && after.includes(id));
    const one = random.pick(tasks.filter((task) => task.map && !isChosen(task)));
    return {
      tasks: tasks.map((task) => (task === one ? { ...one, renamed: (one.renamed ?? 0) + 1 } : task)),
    };
  },
  function editLimit({ random }, { options }) {
    return { options: { ...options, maxActiveTasks: random.between(1, 4) } };
  },
  function editItemLimit({ random }, { maps }) {
    const id = random.pick(Object.keys(maps));
    return id && { maps: { ...maps, [id]: { ...maps[id], maxActiveItems: random.between(1, 4) } } };
  },
  function editOnlyCode() {
    return {};
  },
  function addOrRemoveEach(_, { tasks, maps: { m, ...others } }) {
    const ids = tasks.map(({ id }) => id);
    if (!ids.includes('m') || !ids.includes('list')) return {};
    return {
      tasks: tasks.map((task) => (task.id === 'm' ? { ...task, map: m ? undefined : 'm' } : task)),
      maps: m ? others : { ...others, m: { each: 'list' } },
    };
  },
];

const actions = {
  clear(world, engine, { known, plan, asks }) {
    const selection = someTasks(world, plan);
    asks({ effect: 'clear', ...selection });
    return clear(engine, known, world.plant.request('clear', selection));
  },
  'clear the list'(world, engine, { known, asks }) {
    const selection = { id: someRun(world), tasks: 'list', downstream: world.random.chance(0.8) };
    asks({ effect: 'clear', ...selection });
    return clear(engine, known, selection);
  },
  mark(world, engine, { known, plan, asks }) {
    const [state, selection] = [world.random.pick(['success', 'failed', 'skipped']), someTasks(world, plan)];
    asks({ effect: 'mark', state, ...selection });
    return mark(engine, known, state, world.plant.request('mark', selection));
  },
  cancel(world, engine, { known, asks }) {
    return cancel(engine, known, { id: asks({ effect: 'cancel', id: someRun(world) }).id });
  },
  trigger: (world, engine, { known, plan }) =>
    trigger(engine, known, {
      id: plan.options.schedule || world.random.chance(0.5) ? someRun(world) : undefined,
    }),
  why(world, engine, { known, plan }) {
    const { id, tasks, item } = someTasks(world, plan);
    return why(engine, known, { id, task: tasks, item: tasks && item });
  },
  deploy(world, engine) {
    const old = world.code.get('a');
    world.workers.fleet.version = world.newId();
    return deployPlan(world, engine, { ...old, ...world.random.pick(edits)(world, old) });
  },
  rollback(world, engine) {
    world.workers.fleet.version = world.newId();
    return deployPlan(world, engine, earlierPlan(world, 'a'));
  },
  'resize a pool': resizePool,
};

function act(world, name) {
  asPerson(world, `${name} (mapped)`, async (engine, asks) => {
    const known = await readDag(engine, 'a');
    await actions[name](world, engine, { known, plan: world.records.planOf(known), asks });
  });
}

/** People come in bursts, so that their requests race with each other too. Within no time, they come at once. */
export function planPeople(world, within) {
  const { random } = world;
  const names = [...Object.keys(actions), 'clear', 'clear', 'clear', 'mark', 'mark', 'deploy', 'deploy'];
  if (!world.code.get('a').options.schedule) world.clock.after(0, () => act(world, 'trigger'));
  for (let bursts = random.pick(within > 0 ? [0, 4, 8, 14] : [2, 4]); bursts > 0; bursts--) {
    const at = random.between(0, Math.max(within - MINUTE, 2 * SECOND));
    for (let people = random.between(1, 3); people > 0; people--) {
      const name = random.pick(names);
      world.plan(at + random.between(0, random.pick([100, 30 * SECOND])), () => act(world, name));
    }
  }
}
