import {
  compile,
  graphFor,
  idOfRelease,
  makeCurrent,
  releaseOfCode,
  saveGraph,
  saveRelease,
} from '../product.js';
import { POOLS } from '../plans.js';
import { dagOf } from '../random-dags.js';
import { withRenames } from '../renames.js';

export function graphOf(definition, edited = (spec) => spec) {
  const { spec, mistakes } = compile(definition);
  if (!spec) throw new Error(mistakes[0].message);
  return graphFor(edited(spec));
}

/** Makes the function that pushes a plan. One that is pushed again, as in a rollback, is not compiled again. */
export function deployer(compiled) {
  const graphs = new WeakMap();
  return (world, engine, plan) => {
    if (!graphs.has(plan)) graphs.set(plan, compiled(world.plant.plan(plan)));
    return deployGraph(world, engine, plan, graphs.get(plan));
  };
}

export const deployPlan = deployer((plan) => graphOf(dagOf(plan), (spec) => withRenames(spec, plan)));

/** Each plan is a release of its own. As on AWS, it is stored and made current, and each DAG is a project. */
async function deployGraph(world, engine, plan, graph) {
  const plans = [...world.releases.values()];
  const made = releaseOfCode({ graphs: [graph] }, plans.includes(plan) ? plans.indexOf(plan) : plans.length);
  const release = { ...made.release, project: plan.id };
  const fresh = { id: idOfRelease(release), release };
  world.note(`deploying ${graph.hash} as ${fresh.id}`, plan);
  if (world.code.has(plan.id))
    world.count('work', plans.includes(plan) ? 'pushes of earlier code' : 'pushes of new code');
  world.records.notePlan(plan, graph);
  world.code.set(plan.id, plan);
  world.releases.set(fresh.id, plan);
  await saveGraph(engine.blobs, graph);
  await saveRelease(engine, fresh);
  await makeCurrent(engine, fresh.id, { action: 'push' });
}

/** A plan that the DAG has had. */
export function earlierPlan({ random, code, releases }, id) {
  const now = code.get(id).tasks.map((task) => task.id);
  // The checkers follow no deadline that waits for a task which has left and come back.
  const isFollowed = ({ options, tasks }) =>
    tasks.every((task) => now.includes(task.id) || !(options.deadline ?? task.deadline));
  return random.pick([...releases.values()].filter((one) => one.id === id && isFollowed(one)));
}

export function resizePool({ random, settings, clock, poolSizes }) {
  const name = random.pick(['big', 'one']);
  const size = POOLS[name].size + random.between(0, 2);
  poolSizes.push({ name, size: settings.pools[name].size, until: clock.now() });
  settings.pools = { ...settings.pools, [name]: { size } };
}
