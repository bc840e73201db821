/** What a run's writers do for staleness: they note its tasks' inputs, and list its changes. */
import { indexNamed, taskAt } from '../../core/graph/graph.ts';
import { idIn, matchOf } from '../../core/graph/renames.ts';
import { hasInputs, isWait } from '../../core/graph/spec.ts';
import type { Held } from '../../core/run/advance.ts';
import { WHOLE_RUN, type Seen } from '../../core/run/basis.ts';
import { closeDraft, phaseOf, type Draft } from '../../core/run/draft.ts';
import { phaseAt } from '../../core/run/run.ts';
import { noteSeen, noteStart } from '../../core/run/versions.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { Engine } from '../context/engine.ts';
import { listChange } from '../effects/list-change.ts';
import { findDag } from '../reads/known-dag.ts';
import { changesAbout, subjectOfRun } from '../records/changes.ts';
import { linksTo } from '../records/links.ts';
import { readRuns } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { historyOf } from '../staleness/history.ts';
import { inputReader, seenOf } from '../staleness/inputs.ts';
import type { Nudge } from '../store/nudges.ts';

/** The draft stands in for its own record, as a task may read what another in its run writes. */
async function inputsOfDraft(engine: Engine, draft: Draft): Promise<(task: number) => Promise<Seen>> {
  const history = historyOf(engine);
  const dag = await history.dag(draft.run.dag);
  if (dag) await history.adopt(dag, closeDraft(draft));
  const inputsOf = inputReader(history, draft.run, draft.graph);
  return async (task) => seenOf(await inputsOf(task), draft.run.basis?.madeFrom[task]);
}

/** For the tasks that may go out with this write. An input that changes after this look makes their results stale. */
export async function noteStarts(engine: Engine, draft: Draft, held: Held): Promise<void> {
  const { graph, run } = draft;
  const ready = graph.withInputs.filter(
    (task) => phaseOf(draft, task) === 'ready' && !held.has(task) && !isWait(taskAt(graph, task)),
  );
  if (ready.length === 0 || run.status.state === 'queued') return;
  const seenBy = await inputsOfDraft(engine, draft);
  for (const task of ready) noteStart(draft, task, await seenBy(task));
}

/** For the waits and the marks that the draft has ended. Resolves to whether there were any. */
export async function noteUnseen(engine: Engine, draft: Draft): Promise<boolean> {
  const tasks = draft.news.unseen.splice(0).filter((task) => hasInputs(taskAt(draft.graph, task)));
  if (tasks.length === 0) return false;
  const seenBy = await inputsOfDraft(engine, draft);
  for (const task of tasks) noteSeen(draft, task, await seenBy(task));
  return true;
}

/** Comes before a step's write. A run that nothing depends on is listed only if it leaves a task of its own stale. */
export async function listVersions(engine: Engine, draft: Draft, isSuspect = false): Promise<Nudge[]> {
  const { run, graph, news, version, storedStatus } = draft;
  const { awaited = [], status } = run;
  const isWhole = run.revisions
    ? news.wholeChanged
    : status.state === 'success' && storedStatus.state !== 'success';
  const isNews =
    (isWhole === true && awaited.includes(WHOLE_RUN)) ||
    news.changed.some((task) => taskAt(graph, task).writes ?? awaited.includes(task));
  if (!isNews && !isSuspect && !news.leftOutdated) return [];
  const ids = news.changed.flatMap((task) => (taskAt(graph, task).writes ? taskAt(graph, task).id : []));
  const writers = ids.length > 0 ? ids : undefined;
  return [
    await listChange(engine, { subject: subjectOfRun(run), version, isNews: isNews || undefined, writers }),
  ];
}

/** Comes before a request's write. */
export async function listRequest(engine: Engine, draft: Draft): Promise<Nudge[]> {
  const { run } = draft;
  const awaited = [...(await awaitedByOthers(engine, draft)), ...(await awaitedByNext(engine, draft))];
  run.awaited = awaited.length > 0 ? [...new Set(awaited)] : undefined;
  // Nothing tells of a mark while it looks at its inputs, so a change of one may have passed it by.
  const hasLooked = await noteUnseen(engine, draft);
  // The request may repair what the run is listed for.
  const isListed =
    run.revisions !== undefined && (await changesAbout(engine.table, subjectOfRun(run), 1)).length > 0;
  return listVersions(engine, draft, hasLooked || isListed);
}

async function awaitedByOthers(engine: Engine, { run, graph }: Draft): Promise<number[]> {
  const names = new Set((await linksTo(engine.table, 'awaits', run.dag)).map(({ task }) => task));
  const isUnknown = [...names].some((name) => name !== undefined && indexNamed(graph, name) === undefined);
  // Another DAG may know a task by an id that is newer than this graph.
  const newest = isUnknown ? (await findDag(engine, run.dag))?.graph : graph;
  return [...names].flatMap((name) =>
    name === undefined ? WHOLE_RUN : (graph.indexOf.get(idIn(graph, name, newest)) ?? []),
  );
}

/** A first result under `dependsOnPast` is news only if the next interval has gone ahead without it. */
async function awaitedByNext({ table, blobs }: Engine, { run, graph }: Draft): Promise<number[]> {
  if (run.revisions || !run.interval || graph.dependOnPast.length === 0) return graph.dependOnPast;
  const [next] = await readRuns(table, run.dag, [keyAt(run.interval.end)]);
  if (!next) return [];
  const theirs = await loadGraph(blobs, next.spec);
  return graph.dependOnPast.filter((task) => {
    const phase = phaseAt(next, matchOf(graph, theirs)[task] ?? -1);
    return next.revisions !== undefined || !['none', 'pending', 'ready'].includes(phase);
  });
}
