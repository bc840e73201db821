/** Why a run, or one of its tasks, stands as it does. */
import { normalId } from '../../core/base/ids.ts';
import { describeItems } from '../../core/explain/counts.ts';
import { explainerOf, whyQueued, type ExplainFacts } from '../../core/explain/explain-task.ts';
import { allTasks, findTask, taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { explainSkippedDate } from '../../core/graph/skipped-dates.ts';
import { publicName } from '../../core/items/names.ts';
import { countItems } from '../../core/items/result.ts';
import { ownerOf } from '../../core/run/mapping.ts';
import { hasFailed, isUnfinished, stateOf, type Phase } from '../../core/run/phase.ts';
import { isIdle, phaseAt, refOf, type Run } from '../../core/run/run.ts';
import type { Cause, Explanation } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import { loadGraph } from '../records/specs.ts';
import { readTask } from '../records/tasks.ts';
import { explainWaiting } from './explain-waiting.ts';
import type { KnownDag } from './known-dag.ts';
import { labelOf, nameIn } from './labels.ts';
import { findItem, itemReader } from './read-items.ts';
import { readPastOf } from './read-past.ts';
import { taskStateOf } from './task-state.ts';

const CAUSES_SHOWN = 10;
const ITEMS_SHOWN = 3;

interface RunExplainer {
  facts: ExplainFacts;
  explain(task: number): Promise<Cause>;
  /** The first few of some tasks, each followed by its most telling items. */
  explainAll(tasks: readonly number[]): Promise<Cause[]>;
  causesOf(task: number): Promise<Cause[]>;
}

async function explainerFor(reader: Reader, dag: KnownDag, run: Run, graph: Graph): Promise<RunExplainer> {
  const facts: ExplainFacts = {
    run,
    graph,
    heldByPast: await readPastOf(reader, run, graph),
    holders: dag.state.runSlots
      .filter((slot) => slot.run !== ownerOf(run.id))
      .map((slot) => nameIn(dag, slot.run)),
    maxActiveRuns: dag.graph.spec.maxActiveRuns,
    now: reader.clock.now(),
  };
  const explainer = explainerOf(facts);
  const itemsOf = itemReader(reader, run, graph);
  async function explain(task: number): Promise<Cause> {
    const spec = taskAt(graph, task);
    const record = await readTask(reader.table, { ...refOf(run), task: spec.id });
    const { task: id, item } = publicName(run, spec);
    const reason = explainer.reason(task, record, await explainWaiting(reader, run, graph, task, record));
    const items = ['mapping', 'succeeded'].includes(phaseAt(run, task)) ? await itemsOf(task) : undefined;
    return {
      task: id,
      ...(item !== undefined && { item }),
      state: taskStateOf(run, task, record),
      reason: `${reason.trim()}${items ? ` It has ${describeItems(countItems(items))}.` : ''}`,
    };
  }

  /** A mapped task's failed items tell the most, and then those that are under way. */
  async function notableItems(task: number): Promise<Cause[]> {
    const phases = (await itemsOf(task)) ?? [];
    const where = (test: (phase: Phase) => boolean): number[] =>
      phases.flatMap((phase, item) => (test(phase) ? item : []));
    const notable = where(hasFailed).concat(where((phase) => isUnfinished(phase) && phase !== 'pending'));
    const explained = notable
      .slice(0, ITEMS_SHOWN)
      .map((item) => explainItem(reader, dag, run, graph, task, item));
    return (await Promise.all(explained)).map(({ own }) => own);
  }

  async function explainAll(tasks: readonly number[]): Promise<Cause[]> {
    const causes: Cause[] = [];
    for (const task of tasks.slice(0, CAUSES_SHOWN))
      causes.push(await explain(task), ...(await notableItems(task)));
    return causes;
  }
  const causesOf = async (task: number): Promise<Cause[]> =>
    (await notableItems(task)).concat(await explainAll(explainer.causes(task)));
  return { facts, explain, explainAll, causesOf };
}

/** Until its mapped task begins, an item stands as that does. */
async function explainItem(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  graph: Graph,
  task: number,
  item: number,
): Promise<{ own: Cause; causes: Cause[]; unfinished: boolean }> {
  const slice = await findItem(reader, run, graph, task, item);
  const index = findTask(slice.graph, slice.id);
  const [at, where] = phaseAt(slice.run, index) === 'none' ? [task, { run, graph }] : [index, slice];
  const explainer = await explainerFor(reader, dag, where.run, where.graph);
  const causes = where === slice ? await explainer.causesOf(at) : [];
  // A task outside the group has only a stand-in in the slice, so the run explains it.
  const outside = causes.flatMap((cause) => (cause.item === undefined ? findTask(graph, cause.task) : []));
  return {
    own: { ...(await explainer.explain(at)), item },
    causes: causes
      .filter((cause) => cause.item !== undefined)
      .concat(
        outside.length > 0 ? await (await explainerFor(reader, dag, run, graph)).explainAll(outside) : [],
      ),
    unfinished: isUnfinished(phaseAt(where.run, at)),
  };
}

export async function explainRun(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  typed: string | undefined,
  item?: number,
): Promise<Explanation> {
  const graph = await loadGraph(reader.blobs, run.spec);
  const id = typed && idIn(graph, normalId(typed), dag.graph);
  const label = labelOf(run, graph);
  if (id !== undefined && item !== undefined) {
    const { own, ...rest } = await explainItem(reader, dag, run, graph, findTask(graph, id), item);
    return { ...label, ...own, ...rest };
  }
  const explainer = await explainerFor(reader, dag, run, graph);
  if (id !== undefined) {
    const task = findTask(graph, id);
    const unfinished = isUnfinished(phaseAt(run, task));
    return {
      ...label,
      ...(await explainer.explain(task)),
      causes: await explainer.causesOf(task),
      unfinished,
    };
  }
  const notable = allTasks(graph).filter((task) => {
    const phase = phaseAt(run, task);
    return (
      stateOf(phase) === 'failed' ||
      phase === 'softFailed' ||
      (run.status.state !== 'queued' && phase !== 'pending' && isUnfinished(phase))
    );
  });
  const causes = await explainer.explainAll(notable);
  return {
    ...label,
    state: run.status.state,
    reason: runReason(explainer.facts),
    causes,
    unfinished: !isIdle(run),
  };
}

function runReason(scene: ExplainFacts): string {
  const { run } = scene;
  switch (run.status.state) {
    case 'queued':
      return whyQueued(scene);
    case 'running':
      return run.status.blockedByPast ? 'The run waits for an earlier interval.' : 'The run is active.';
    case 'success':
      return 'The run succeeded.';
    case 'failed':
      return run.status.timedOut ? 'The run reached its timeout.' : 'The run failed.';
    case 'skipped':
      return explainSkippedDate(scene.graph.spec, run.date);
    case 'partial':
      return 'Nobody has asked for some of its tasks.';
    case 'cancelled':
      return 'The run was cancelled.';
  }
}
