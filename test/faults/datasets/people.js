/** People who restate data and say so, who refresh, and who get in the way. */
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
import { DATES, RAW } from './plans.js';

const runOf = ({ records }, { dag, start }) =>
  records.runs().find((run) => run.dag === dag && run.start === start);
const someResult = (world) =>
  world.random.pick([...world.data.results.values()].filter((result) => runOf(world, result)));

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
        id: runOf(world, result).id,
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
  if (result) await act(await readDag(engine, result.dag), runOf(world, result).id, result.task);
}

const actions = {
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

/** Each burst begins with a restatement, and the rest follow closely enough to race with it and with each other. */
export function planPeople(world, within) {
  const { random } = world;
  const names = [...Object.keys(actions), 'refresh', 'refresh', 'restate'];
  const act = (name) =>
    name === 'restate'
      ? restate(world)
      : asPerson(world, `${name} (datasets)`, (engine) => actions[name](world, engine));
  for (let bursts = random.pick([1, 3, 6]); bursts > 0; bursts--) {
    const at = random.between(0, within - 2 * MINUTE);
    world.plan(at, () => restate(world));
    for (let people = random.between(0, 4); people > 0; people--) {
      const name = random.pick(names);
      world.plan(at + random.between(0, random.pick([SECOND, 20 * SECOND, 2 * MINUTE])), () => act(name));
    }
  }
}
