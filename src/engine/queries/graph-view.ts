/** A DAG's shape and settings. They never change under one `spec`, so a reader may keep them. */
import { DamageError, damageOf, NotFoundError } from '../../core/base/errors.ts';
import { findTask, taskAt, type Graph } from '../../core/graph/graph.ts';
import type { DeadlineSpec, TaskSpec } from '../../core/graph/spec.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { GraphPage, GraphTask, TaskMatches } from '../../replies/dags.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { requireTasks } from '../reads/select-tasks.ts';
import { loadGraph } from '../records/specs.ts';
import { PAGE_SIZES, pageWithin } from '../store/page.ts';

/** The deployed graph, or else one that a run of the DAG is on. */
export async function readGraph({ blobs }: Reader, dag: KnownDag, spec = dag.graph.hash): Promise<Graph> {
  const graph = spec === dag.graph.hash ? dag.graph : await loadGraph(blobs, spec).catch(damageOf);
  if (graph instanceof DamageError || graph.spec.id !== dag.state.id)
    throw new NotFoundError(`${dag.state.id} has no graph ${spec}.`);
  return graph;
}

/** Parents first. */
export function viewGraph(graph: Graph, cursor?: string): GraphPage {
  const { tasks, datedBy, maxActiveRuns, maxActiveTasks, timeout, deadline } = graph.spec;
  const from = cursor === undefined ? 0 : findTask(graph, cursor);
  return {
    spec: graph.hash,
    datedBy,
    maxActiveRuns,
    maxActiveTasks,
    timeout: timeout === undefined ? undefined : formatDuration(timeout),
    deadline: deadline && describeDeadline(deadline),
    remediation: deadline?.remediation,
    conf: graph.spec.conf,
    ...pageWithin(tasks.slice(from).map(graphTask), ({ id }) => id),
  };
}

function graphTask(task: TaskSpec): GraphTask {
  const { id, kind, after, rule, retries, shadow, allowFailure, dependsOnPast, pools, deadline } = task;
  const { timeout } = task.waiting ?? task;
  return {
    id,
    renamedFrom: task.renamedFrom,
    kind,
    after,
    rule: typeof rule === 'string' ? rule : JSON.stringify(rule),
    teardown: task.teardown,
    retries,
    timeout: timeout === undefined ? undefined : formatDuration(timeout),
    shadow,
    allowFailure,
    dependsOnPast,
    latestOnly: task.latestOnly,
    mapped: task.map === undefined ? undefined : true,
    pools,
    doc: task.doc,
    deadline: deadline && describeDeadline(deadline),
  };
}

function describeDeadline({ by }: DeadlineSpec): string {
  return 'after' in by
    ? `${formatDuration(by.after)} after the interval ends`
    : isoOf(by.timeOfDay).slice(11, 16);
}

export async function matchTasks({ clock }: Reader, graph: Graph, tasks?: string): Promise<TaskMatches> {
  const matched = await requireTasks(clock, graph, { tasks });
  return {
    count: matched.length,
    tasks: matched.slice(0, PAGE_SIZES.usual).map((task) => taskAt(graph, task).id),
  };
}
