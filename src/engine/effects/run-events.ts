import pMap from 'p-map';
import { listOf } from '../../core/base/words.ts';
import { isRoutine } from '../../core/graph/events.ts';
import { allTasks, findTask, taskAt, type Graph } from '../../core/graph/graph.ts';
import { splitHash } from '../../core/graph/slice-graph.ts';
import { failureCounts, type TaskSpec } from '../../core/graph/spec.ts';
import { publicName } from '../../core/items/names.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, type PendingEvent, type Run } from '../../core/run/run.ts';
import { hasEnded } from '../../core/run/status.ts';
import type { ActionProgress } from '../../core/task/action.ts';
import { runName } from '../../core/time/names.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../context/engine.ts';
import { intervalView } from '../reads/labels.ts';
import { loadGraph } from '../records/specs.ts';
import { consolePath, raiseEvent, recipientsOf, type Audience, type Occurrence } from './raise-event.ts';

const RAISED_AT_ONCE = 16;

/** A shadow task tells only its own callbacks. A backfill's failures are summed up when it ends, and page nobody one by one. */
function audienceOf(graph: Graph, { type, task, origin }: PendingEvent): Audience {
  if (origin === 'backfill' && !type.endsWith('succeeded')) return { quiet: true };
  const spec = task === undefined ? undefined : taskAt(graph, task);
  return { task: spec?.on, dag: graph.spec.on, quiet: spec?.shadow };
}

/** The events that go in the run's outbox: all but routine ones that have no recipient. One from an earlier graph is judged later, by that. */
export function worthKeeping(
  engine: Engine,
  graph: Graph,
  outbox: readonly PendingEvent[] = [],
): PendingEvent[] | undefined {
  const kept = outbox.filter(
    (one) =>
      !isRoutine(one.type) ||
      (one.spec ?? graph.hash) !== graph.hash ||
      recipientsOf(engine, one.type, audienceOf(graph, one)).length > 0,
  );
  return kept.length > 0 ? kept : undefined;
}

export async function raiseRunEvents(engine: Engine, run: Run, graph: Graph): Promise<void> {
  const raiseOne = async (one: PendingEvent): Promise<void> => {
    const { type, at, origin } = one;
    const own = one.spec === undefined ? graph : await loadGraph(engine.blobs, one.spec);
    if (!engine.recordsRoutine && !worthKeeping(engine, own, [one])) return;
    const task = one.task === undefined ? undefined : taskAt(own, one.task);
    const reason = one.reason ?? (type === 'run.failed' ? whyFailed(run, graph) : undefined);
    const startedAt = one.startedAt === undefined ? undefined : isoOf(one.startedAt);
    await raiseEvent(
      engine,
      {
        type,
        at,
        origin,
        startedAt,
        ...(await aboutOf(engine, run, own, task, String(one.version), reason)),
      },
      audienceOf(own, one),
    );
  };
  await pMap(run.outbox ?? [], raiseOne, { concurrency: RAISED_AT_ONCE });
}

/** A job that could not be cancelled may run on and cost money, so everyone hears, even of a shadow's or a backfill's. */
export async function raiseAbandoned(
  engine: Engine,
  run: Run,
  graph: Graph,
  task: string,
  job: string,
  { at, failures, reason = '' }: ActionProgress,
): Promise<void> {
  const spec = taskAt(graph, findTask(graph, task));
  const words = `Its job may still be running: ${failures} tries to cancel it failed. ${reason}`;
  await raiseEvent(
    engine,
    { type: 'job.abandoned', at, ...(await aboutOf(engine, run, graph, spec, job, words)) },
    { task: spec.on, dag: graph.spec.on },
  );
}

/** An item's event is one of its mapped task, and its reason names the item. */
async function aboutOf(
  { blobs }: Engine,
  run: Run,
  graph: Graph,
  spec: TaskSpec | undefined,
  key: string,
  reason: string | undefined,
): Promise<Omit<Occurrence, 'type' | 'at'>> {
  const { run: id = run.id, task, item } = spec ? publicName(run, spec) : {};
  return {
    dag: run.dag,
    run: id,
    runName: runName({ id, interval: run.interval }, graph.spec),
    task,
    interval: run.interval && intervalView(run.interval),
    page: consolePath(run.dag, id, task),
    graph: await loadGraph(blobs, splitHash(graph.hash).own),
    key: item === undefined ? key : `${run.id}/${item}/${key}`,
    reason: item === undefined ? reason : `Item ${item}: ${reason ?? ''}`,
  };
}

function whyFailed(run: Run, graph: Graph): string {
  if (hasEnded(run.status) && run.status.timedOut) return 'The run reached its timeout.';
  const failed = allTasks(graph).filter(
    (task) => stateOf(phaseAt(run, task)) === 'failed' && failureCounts(taskAt(graph, task)),
  );
  return failed.length > 0
    ? `${listOf(failed.map((task) => taskAt(graph, task).id))} failed.`
    : 'The run failed.';
}
