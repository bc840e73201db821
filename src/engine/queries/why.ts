import { explainAbsence } from '../../core/explain-absence.ts';
import { allTasks, findTask, taskAt } from '../../core/graph.ts';
import { explainerOf, type Scene, whyQueued } from '../../core/run/explain.ts';
import { isUnfinished, stateOf, type TaskState } from '../../core/run/phase.ts';
import { isAtRest, phaseAt, refOf, type Run, type RunState } from '../../core/run/run.ts';
import { comingIntervals, defaultInterval } from '../../core/schedule.ts';
import { untouchedTask } from '../../core/task-record.ts';
import { dateOf } from '../../core/time/timeline.ts';
import { localDate } from '../../core/time/zone.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import { loadGraph } from '../records/specs.ts';
import { taskRecords } from '../records/tasks.ts';
import { findRun, noSuchRun, type OneRun, selectTargets, type Target, targetAt } from '../run-selection.ts';
import { readPast } from '../scheduler/read-past.ts';
import { explainWaiting } from './explain-waiting.ts';
import { labelOf, type RunLabel, taskStateOf } from './run-view.ts';

const CAUSES_SHOWN = 10;

export interface WhyQuery extends OneRun {
  task?: string;
}

export interface Cause {
  task: string;
  state: TaskState;
  reason: string;
}

export interface Explanation extends RunLabel {
  task?: string;
  state: TaskState | RunState;
  reason: string;
  /** The tasks at the root of it, each with its own reason. */
  causes: Cause[];
  /** Whether more will happen by itself, as long as an engine runs. */
  unfinished: boolean;
}

/** Why a task, or a run, stands as it does. With no run named, it is the one that is owed or else the latest. */
export async function why(engine: Engine, dag: KnownDag, query: WhyQuery): Promise<Explanation> {
  const now = engine.clock.now();
  const target = selectTargets(dag, query)?.[0] ?? (await usualTarget(engine, dag, now));
  const run = target && (await findRun(engine, dag, target));
  if (run) return explainRun(engine, dag, run, query.task);
  if (target && !target.interval) throw noSuchRun(dag, [target]);

  const { state, graph } = dag;
  const task = query.task === undefined ? undefined : taskAt(graph, findTask(graph, query.task)).id;
  const interval = target?.interval;
  const date = interval ? dateOf(interval, graph.spec.datedBy) : localDate(graph.spec.timezone, now);
  const [next] = comingIntervals(state, graph.spec, now);
  return {
    ...labelOf({ dag: state.id, id: target?.run ?? '', date, interval }, graph),
    task,
    state: 'none',
    reason: explainAbsence(state, graph.spec, interval, now),
    causes: [],
    unfinished: !state.paused && !state.absent && !!interval && !!next && interval.start >= next.start,
  };
}

async function usualTarget(engine: Engine, dag: KnownDag, now: number): Promise<Target | undefined> {
  const { state, graph } = dag;
  const latest = await findRun(engine, dag, undefined);
  const [next] = comingIntervals(state, graph.spec, now);
  const owed = state.firstSeen !== undefined && next && next.end <= now;
  if (latest && (!owed || !isAtRest(latest))) return { run: latest.id, interval: latest.interval };
  return graph.spec.schedule && targetAt(next ?? defaultInterval(state, graph.spec, now));
}

export async function explainRun(
  engine: Engine,
  dag: KnownDag,
  run: Run,
  id: string | undefined,
): Promise<Explanation> {
  const graph = await loadGraph(engine.blobs, run.spec);
  const scene: Scene = {
    run,
    graph,
    past: await readPast(engine, run, graph),
    holders: dag.state.places.map((place) => place.run).filter((holder) => holder !== run.id),
    maxActiveRuns: dag.graph.spec.maxActiveRuns,
    now: engine.clock.now(),
  };
  const explainer = explainerOf(scene);
  const explain = async (task: number): Promise<Cause> => {
    const ref = { ...refOf(run), task: taskAt(graph, task).id };
    const record = (await taskRecords.read(engine.table, ref))?.value ?? untouchedTask;
    return {
      task: ref.task,
      state: taskStateOf(run, task, record),
      reason: explainer.reason(task, record, await explainWaiting(engine, run, graph, task, record)).trim(),
    };
  };
  const explainAll = (tasks: number[]): Promise<Cause[]> =>
    Promise.all(tasks.slice(0, CAUSES_SHOWN).map(explain));

  const label = labelOf(run, graph);
  if (id !== undefined) {
    const task = findTask(graph, id);
    const unfinished = isUnfinished(phaseAt(run, task));
    return {
      ...label,
      ...(await explain(task)),
      causes: await explainAll(explainer.causes(task)),
      unfinished,
    };
  }
  const notable = allTasks(graph).filter((task) => {
    const phase = phaseAt(run, task);
    return (
      stateOf(phase) === 'failed' || (run.state !== 'queued' && phase !== 'pending' && isUnfinished(phase))
    );
  });
  const causes = await explainAll(notable);
  return { ...label, state: run.state, reason: runReason(scene), causes, unfinished: !isAtRest(run) };
}

function runReason(scene: Scene): string {
  const { run } = scene;
  switch (run.state) {
    case 'queued':
      return whyQueued(scene);
    case 'running':
      return run.stalled ? 'The run waits for an earlier interval.' : 'The run is at work.';
    case 'success':
      return 'The run succeeded.';
    case 'failed':
      return run.timedOut ? 'The run reached its timeout.' : 'The run failed.';
    case 'skipped':
      return `${run.date} is among the DAG's skipDates.`;
    case 'partial':
      return 'Nobody has asked for some of its tasks.';
    case 'cancelled':
      return 'The run was cancelled.';
  }
}
