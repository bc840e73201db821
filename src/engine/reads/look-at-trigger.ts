/** How the run that a `d.trigger` asks for stands. */
import { limits } from '../../core/base/limits.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import type { Triggers } from '../../core/graph/spec.ts';
import { refOf, type ActiveTask, type Run, type TriggerPass } from '../../core/run/run.ts';
import { hasEnded } from '../../core/run/status.ts';
import { storedIdOf } from '../../core/run/stored-ids.ts';
import { defaultInterval } from '../../core/schedule/schedule.ts';
import type { RunChoice } from '../../core/task/task-record.ts';
import { intervalAt } from '../../core/time/timeline.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import { standingOf, wasStartedBy } from '../../core/waits/triggered.ts';
import type { Reader } from '../context/engine.ts';
import { runRecords } from '../records/runs.ts';
import { readTask } from '../records/tasks.ts';
import { hashOf } from '../store/format.ts';
import { findDag, type KnownDag } from './known-dag.ts';
import { nameIn } from './labels.ts';
import { targetAt, type Target } from './select-runs.ts';

const HASH_CHARACTERS = 8;

/** `start` is given while the run is yet to be started, and can be. */
export type TriggerStatus =
  | { over: true; output?: { json: string }; failure?: string }
  | { over: false; reason: string; blockers: { dag: string; run: string }[]; start?: Start };

export interface Start {
  dag: KnownDag;
  by: TriggerPass;
  choice?: RunChoice;
}

/** An edit of the other DAG's schedule may have put newer intervals after the one that this task has started. That one stays its run. */
export async function targetOf({ table }: Reader, run: Run, { dag, by, choice }: Start): Promise<Target> {
  const { state, graph } = dag;
  if (choice && !graph.spec.schedule) return { run: choice.id };
  if (choice?.dated !== undefined)
    return targetAt(intervalAt(state.timeline, choice.dated - Number(graph.spec.datedBy === 'end')));
  for (const [eras, { from = -Infinity }] of graph.spec.schedule ? state.timeline.entries() : []) {
    const before =
      eras > 0 &&
      triggeredTarget({ ...dag, state: { ...state, timeline: state.timeline.slice(0, eras) } }, run, by.task);
    if (!before || (before.interval?.end ?? Infinity) > from) continue;
    const theirs = (await runRecords.read(table, { dag: state.id, run: before.run }))?.value;
    if (wasStartedBy(theirs, by)) return before;
  }
  return triggeredTarget(dag, run, by.task);
}

/** It follows from the triggering run alone, so every try and every pass means the same run. */
function triggeredTarget({ state, graph }: KnownDag, run: Run, task: string): Target {
  if (graph.spec.schedule) return targetAt(defaultInterval(state, graph.spec, spanOfRun(run).end));
  const names = [run.dag, run.id, task];
  const readable = Array.from(names.join('.')).slice(0, limits.idCharacters - HASH_CHARACTERS - 1);
  return { run: `${readable.join('')}-${hashOf(names.join('/')).slice(0, HASH_CHARACTERS)}` };
}

export async function lookAtTrigger(
  reader: Reader,
  run: Run,
  graph: Graph,
  { task, fence, pass = fence }: ActiveTask,
  { dag: id, wait, namesRun, acceptsFailure }: Triggers,
): Promise<TriggerStatus> {
  const dag = await findDag(reader, id);
  if (!dag) return { over: true, failure: `It cannot start ${id}, as that DAG is not deployed.` };
  // A trigger that is renamed still means the run that it started.
  const by = {
    dag: run.dag,
    run: run.id,
    task: storedIdOf({ ...refOf(run), task: taskAt(graph, task).id }),
    pass,
  };
  const asked = namesRun
    ? (await readTask(reader.table, { ...refOf(run), task: taskAt(graph, task).id })).tries.at(-1)?.outcome
    : undefined;
  if (namesRun && asked?.kind !== 'later') return { over: true };
  const start = { dag, by, choice: asked?.kind === 'later' ? asked.starts : undefined };
  const ref = { dag: id, run: (await targetOf(reader, run, start)).run };
  const theirs = (await runRecords.read(reader.table, ref))?.value;
  const name = `the run ${nameIn(dag, ref.run)} of ${id}`;
  const standing = standingOf(theirs, by);
  if (standing === 'busy')
    return {
      over: false,
      blockers: [ref],
      reason: `It waits to start ${name}, which is at work for another request.`,
    };
  if (standing === 'free' || !theirs) {
    if (dag.state.absent) return { over: true, failure: `It cannot start ${id}. ${dag.state.absent}` };
    return { over: false, blockers: [], reason: `It is about to start ${name}.`, start };
  }
  const { state } = theirs.status;
  if (wait && !hasEnded(theirs.status))
    return { over: false, blockers: [ref], reason: `It has started ${name}, and waits for it to end.` };
  if (!wait || acceptsFailure || state === 'success' || state === 'skipped')
    return { over: true, output: { json: JSON.stringify({ ...ref, date: theirs.date }) } };
  const how = state === 'failed' ? 'failed' : `is ${state}`;
  return {
    over: true,
    failure: `It started ${name}, which ${how}. See "millrace why ${id} --id ${ref.run}".`,
  };
}
