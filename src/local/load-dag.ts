import { InputError, NotFoundError } from '../core/base/errors.ts';
import { normalId } from '../core/base/ids.ts';
import { deploy } from '../engine/commands/deploy.ts';
import type { Engine } from '../engine/context/engine.ts';
import { asIfDeployed, unknownDag, type KnownDag } from '../engine/reads/known-dag.ts';
import type { NewRelease } from '../engine/records/releases.ts';
import { graphFor } from '../engine/records/specs.ts';
import { formatMistake } from '../runner/inspect/inspection.ts';
import type { Project } from '../runner/project/project.ts';
import type { Code } from './code.ts';

export interface LoadedDag extends KnownDag {
  fresh: NewRelease;
  /** The DAGs that its triggers start, and that theirs do in turn. */
  triggered: Project['dags'];
}

/** A DAG as its file has it now. */
export async function loadDag(engine: Engine, code: Code, typed: string): Promise<LoadedDag> {
  const id = normalId(typed);
  let project = await code.loadProject(id);
  // The load for one DAG does not wait for slow files, so the project is loaded whole if it lacks a DAG that this one starts.
  if ([...triggeredBy(project, id)].some((dag) => dag !== id && !project.dags.has(dag)))
    project = await code.loadProject();
  const { dags, mistakes } = project;
  const found = dags.get(id);
  if (found) {
    const fresh = code.releases.of(project);
    const started = triggeredBy(project, id);
    const triggered = new Map([...dags].filter(([dag]) => dag !== id && started.has(dag)));
    return { ...(await asIfDeployed(engine, graphFor(found.spec), fresh)), fresh, triggered };
  }

  const own = mistakes.filter(({ dag }) => dag === id);
  if (own.length > 0) throw new InputError(own.map(formatMistake).join('\n'));
  const broken = mistakes.filter(({ dag }) => dag === undefined).map(formatMistake);
  const known = [...dags.keys(), ...mistakes.flatMap(({ dag }) => dag ?? [])];
  const { message } = unknownDag(typed, [...new Set(known)]);
  if (broken.length === 0) throw new NotFoundError(message);
  throw new InputError([message, 'It may be in a file that did not load:', ...broken].join('\n'));
}

/** A DAG, those that its triggers start, and so on. */
function triggeredBy({ dags }: Project, from: string): Set<string> {
  const ids = new Set([from]);
  for (const id of ids)
    for (const { triggers } of dags.get(id)?.spec.tasks ?? []) if (triggers) ids.add(triggers.dag);
  return ids;
}

/** Deploys a DAG and those that it may start, and resolves to the ids of the latter. */
export async function deployWithTriggered(
  engine: Engine,
  { graph, fresh, triggered }: Pick<LoadedDag, 'graph' | 'fresh' | 'triggered'>,
): Promise<string[]> {
  await deploy(engine, [graph, ...[...triggered.values()].map(({ spec }) => graphFor(spec))], fresh);
  return [...triggered.keys()];
}

export function isLoaded(dag: KnownDag): dag is LoadedDag {
  return 'fresh' in dag;
}
