import {
  compile,
  graphFor,
  idOfRelease,
  makeCurrent,
  releaseOfCode,
  saveGraph,
  saveRelease,
} from '../product.js';
import { dagOf } from '../random-dags.js';
import { withRenames } from '../renames.js';

export function deployPlan(world, engine, plan) {
  const { spec, mistakes } = compile(dagOf(world.plant.plan(plan)));
  if (!spec) throw new Error(mistakes[0].message);
  const graph = graphFor(withRenames(spec, plan));
  return deployGraph(world, engine, plan, graph);
}

/** Each plan is a release of its own. As on AWS, it is stored and made current, and each DAG is a project. */
export async function deployGraph(world, engine, plan, graph) {
  const plans = [...world.releases.values()];
  const made = releaseOfCode({ graphs: [graph] }, plans.includes(plan) ? plans.indexOf(plan) : plans.length);
  const release = { ...made.release, project: plan.id };
  const fresh = { id: idOfRelease(release), release };
  world.note(`deploying ${graph.hash} as ${fresh.id} ${JSON.stringify(plan)}`);
  world.records.notePlan(plan, graph);
  world.code.set(plan.id, plan);
  world.releases.set(fresh.id, plan);
  await saveGraph(engine.blobs, graph);
  await saveRelease(engine, fresh);
  await makeCurrent(engine, fresh.id, { action: 'push' });
}
