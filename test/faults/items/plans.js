/** DAGs with mapped tasks and mapped groups, as plain data. A task's `map` names its entry of the plan's `maps`. */
import { deployer, graphOf } from '../people/deploy.js';
import { DEADLINES, onFailure } from '../plans.js';
import { dag, MINUTE, ruleNames } from '../product.js';
import { newIdOf } from '../renames.js';

export const plainTask = (id, after = [], map = undefined) => ({ id, after, map, rule: 'all_success' });

/** A task keeps its `id` in the plan, however often it is `renamed` for the product. */
export const nameIn = ({ id, renamed = 0 }) => (renamed > 0 ? newIdOf(id, renamed) : id);

const KINDS = [undefined, undefined, undefined, 'job', 'job', 'sensor'];

function randomTask(random, id, after, map) {
  const kind = random.pick(KINDS);
  const pools = random.pick([{ big: 1 }, { big: 2 }, { one: 1, big: 1 }, { rate: 1 }]);
  return {
    ...plainTask(id, [...new Set(after)], map),
    kind,
    rule: random.chance(0.6) ? 'all_success' : random.pick(ruleNames),
    shadow: random.chance(0.12),
    allowFailure: random.chance(0.1),
    retries: random.pick([0, 0, 1]),
    priority: random.pick([0, 0, 1]),
    /** The chances that a try fails, and that it skips. */
    fails: random.pick([0, 0, 0.2, 0.5]),
    skips: random.pick([0, 0, 0, 0.3, 1]),
    ...(kind && { every: '40s', timeout: '6m' }),
    ...(random.chance(0.3) && { pools }),
    ...(random.chance(0.3) && { on: onFailure }),
  };
}

function randomMap(random, each) {
  return {
    each: random.chance(0.15) ? ['x', 'y', 'z', 'w'] : each,
    maxActiveItems: random.pick([undefined, undefined, 1, 2, 4]),
    tolerate: random.pick([undefined, 1, 9, '50%']),
  };
}

/** Its tasks may have parents outside, of which one may stand between two of its own. */
function randomGroup(random, outside) {
  const [tasks, inside] = [[], []];
  for (let left = random.between(1, 4); left > 0; left--) {
    const after = inside.length > 0 && random.chance(0.85) ? [random.pick(inside).id] : [];
    if (random.chance(0.4)) after.push(random.pick([...inside, ...outside]).id);
    const drawn = randomTask(random, `g.t${inside.length}`, after, 'g');
    const bare = { ...plainTask(drawn.id, drawn.after, 'g'), rule: drawn.rule };
    const other =
      left > 1 && random.chance(0.7) ? { does: 'branch', fails: drawn.fails } : { kind: 'wait', for: '30s' };
    const task = random.chance(0.25) ? { ...bare, ...other } : drawn;
    tasks.push(task);
    inside.push(task);
    if (left === 1 || task.does || outside.length > 1 || !random.chance(0.2)) continue;
    outside = [...outside, { ...plainTask('between', [task.id]), rule: 'all_done' }];
    tasks.push(outside.at(-1));
  }
  return tasks;
}

/** Waits, branches and teardowns stay as they are. */
function withFeatures(random, has, task) {
  if (task.retries === undefined) return task;
  return {
    ...task,
    ...(has.workers && random.chance(task.kind ? 0.25 : 0.7) && { runOn: 'workers' }),
    ...(has.deadlines && random.chance(0.3) && { deadline: random.pick(DEADLINES) }),
  };
}

export function randomPlan(random, has, from, to) {
  const side = randomTask(random, 'side', []);
  const tasks = [{ ...plainTask('list'), makesList: true, fails: 0.05 }, side];
  const maps = {};
  if (random.chance(0.7)) {
    maps.g = { ...randomMap(random, 'list'), isGroup: true };
    tasks.push(...randomGroup(random, [side]));
  }
  const last = () => tasks.findLast(({ map, shadow, does }) => map && !shadow && !does)?.id;
  if (!maps.g || random.chance(0.4)) {
    maps.m = randomMap(random, (random.chance(0.4) && last()) || 'list');
    tasks.push(randomTask(random, 'm', random.chance(0.3) ? ['side'] : [], 'm'));
  }
  const m = tasks.find(({ id, shadow }) => id === 'm' && !shadow);
  if (m && random.chance(0.4)) {
    m.after.push('up');
    tasks.unshift(plainTask('up'));
    tasks.push({ id: 'down', after: ['m'], teardown: 'up' });
  }
  if (last()) tasks.push(randomTask(random, 'sum', [last()]));
  const scheduled = { schedule: '*/10 * * * *', start: new Date(from - 10 * MINUTE), end: new Date(to) };
  const options = {
    ...((has.deadlines || random.chance(0.3)) && scheduled),
    deadline: has.deadlines && random.chance(0.7) ? random.pick(DEADLINES) : undefined,
    on: random.chance(0.3) ? onFailure : undefined,
    maxActiveRuns: random.pick([1, 2]),
    maxActiveTasks: random.pick([1, 2, 3, 5, 100]),
    timeout: random.chance(0.15) ? '8m' : undefined,
  };
  const featured = tasks.map((task) => withFeatures(random, has, task));
  return { id: 'a', options, tasks: featured, maps, sliceSize: random.between(2, 3) };
}

function dagOf({ id, options, tasks, maps }) {
  const code = () => undefined;
  return dag(id, options, (d) => {
    const handles = new Map();
    const optionsOf = ({ each, maxActiveItems, tolerate }) => ({
      each: handles.get(each) ?? each,
      maxActiveItems,
      tolerate,
    });
    function add({ id, map, kind = 'task', does = kind, after, teardown, renamed = 0, ...own }, g) {
      const names = Array.from({ length: renamed + 1 }, (_, at) =>
        nameIn({ id, renamed: at }).split('.').at(-1),
      );
      for (const scripted of ['fails', 'skips', 'makesList']) delete own[scripted];
      const isInGroup = maps[map]?.isGroup;
      const given = { ...own, ...(map && !isInGroup && optionsOf(maps[map])) };
      given.after = after.map((parent) => handles.get(parent));
      if (teardown) given.teardown = handles.get(teardown);
      if (renamed) given.renamedFrom = names.slice(0, -1);
      const body = { job: { start: code, check: code, cancel: code }, wait: undefined };
      handles.set(id, (isInGroup ? g : d)[does](names.at(-1), given, does in body ? body[does] : code));
    }
    for (const [at, task] of tasks.entries()) {
      if (handles.has(task.id)) continue;
      if (!maps[task.map]?.isGroup) add(task);
      else
        d.group(task.map, optionsOf(maps[task.map]), (g) => {
          const end = tasks.findLastIndex(({ map }) => map === task.map);
          for (const one of tasks.slice(at, end + 1)) add(one, g);
        });
    }
  });
}

/** Slices are made tiny, so that a few items fill several. */
export function withSliceSize(spec, { sliceSize }) {
  for (const map of Object.values(spec.maps ?? {})) map.sliceSize = sliceSize;
  return spec;
}

export const deployPlan = deployer((plan) => graphOf(dagOf(plan), (spec) => withSliceSize(spec, plan)));
