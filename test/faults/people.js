/** What people do while the engine works. */
import { InputError } from '../../src/core/input-error.ts';
import { compile } from '../../src/dag/compile/compile.ts';
import { readDag } from '../../src/engine/known-dag.ts';
import { graphFor } from '../../src/engine/records/specs.ts';
import { cancel, clear, mark } from '../../src/engine/requests/amend.ts';
import { deploy, setPaused } from '../../src/engine/requests/deploy.ts';
import { trigger } from '../../src/engine/requests/trigger.ts';
import { dagOf, randomSchedule } from './random-dags.js';

export function deployPlan(world, engine, plan) {
  const { spec, mistakes } = compile(dagOf(plan));
  if (!spec) throw new Error(mistakes[0].message);
  const graph = graphFor(spec);
  world.records.notePlan(plan, graph);
  world.code.set(plan.id, plan);
  return deploy(engine, [graph]);
}

function someRuns({ random, records, clock }, { state, graph }) {
  if (graph.spec.schedule && random.chance(0.3)) {
    const from = clock.now() - random.between(5, 60) * 60_000;
    return { from: new Date(from), to: new Date(from + 20 * 60_000) };
  }
  return { id: random.pick(records.runs(state.id).slice(-4))?.id };
}

function someTasks(world, dag) {
  const { random } = world;
  return {
    ...someRuns(world, dag),
    tasks: random.chance(0.7) ? random.pick(dag.graph.spec.tasks).id : undefined,
    upstream: random.chance(0.2),
    downstream: random.chance(0.5),
    failed: random.chance(0.15),
  };
}

const actions = {
  clear: (world, engine, dag) => clear(engine, dag, someTasks(world, dag)),
  mark: (world, engine, dag) =>
    mark(engine, dag, world.random.pick(['success', 'failed', 'skipped']), someTasks(world, dag)),
  cancel: (world, engine, dag) => cancel(engine, dag, someRuns(world, dag)),
  trigger: (world, engine, dag) => trigger(engine, dag, world.random.chance(0.4) ? someRuns(world, dag) : {}),
  pauseOrResume: (world, engine, dag) => setPaused(engine, dag, !dag.state.paused),
  editSchedule(world, engine, { state }) {
    const plan = world.code.get(state.id);
    const edit = plan.options.schedule && randomSchedule(world.random);
    return deployPlan(world, engine, { ...plan, options: { ...plan.options, ...edit } });
  },
  addTask(world, engine, { state }) {
    const { tasks, ...plan } = world.code.get(state.id);
    const after = tasks.length > 2 ? [world.random.pick(tasks).id] : [];
    const task = {
      id: `t${tasks.length}`,
      after,
      rule: 'all_success',
      does: 'succeed',
      retries: 0,
      stumbles: 0,
    };
    // A task with no parent goes first, which renumbers all the others.
    return deployPlan(world, engine, {
      ...plan,
      tasks: after.length > 0 ? [...tasks, task] : [task, ...tasks],
    });
  },
};

export function actAtRandom(world) {
  const action = world.random.pick(Object.values(actions));
  const id = world.random.pick([...world.code.keys()]);
  world.spawn('person', async (engine) => {
    try {
      await action(world, engine, await readDag(engine, id));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
}

export function resumeAll(world) {
  for (const id of world.code.keys()) {
    world.spawn('person', async (engine) => setPaused(engine, await readDag(engine, id), false));
  }
}
