/** A run's move to a newer graph. Tasks are matched by id, or by `renamedFrom`. */
import { carriedOver } from '../graph/deadline.ts';
import { allTasks, indexNamed, reach, taskAt, type Graph } from '../graph/graph.ts';
import { matchOf } from '../graph/renames.ts';
import { isDecider } from '../graph/spec.ts';
import { dateOf } from '../time/timeline.ts';
import { versionsOnGraph } from './basis.ts';
import { closeDraft, openDraft, overrule, phaseOf, pin, tasksIn, type Draft } from './draft.ts';
import { setMapping, withNewWalk } from './mapping.ts';
import { itemsOnGraph, mapRenames } from './move-items.ts';
import { isUnfinished, stateOf } from './phase.ts';
import { pinsOf, releaseOf } from './pins.ts';
import { backfillCodes, phaseAt, type Run } from './run.ts';
import { storedIdsOn } from './stored-ids.ts';

/** Whether the code of one graph cannot run some task of an older one. */
export function lacksTasksOf(from: Graph, to: Graph): boolean {
  return from.spec.tasks.some(({ id }) => indexNamed(to, id) === undefined);
}

/** A try under way goes on, unless its task is gone or something outside the run knows it by its index. */
export function moveDraft(draft: Draft, to: Graph): Draft {
  const from = draft.graph;
  const [match, renamedMap] = [matchOf(from, to), mapRenames(from, to)];
  const goesOn = (task: number): boolean => {
    const spec = taskAt(from, task);
    const { kind, pools, map } = spec;
    const next = to.spec.tasks[match[task] ?? -1];
    if (!next || next.map !== (map && renamedMap(map))) return false;
    return map !== undefined || (next.kind === kind && !isDecider(spec) && !pools);
  };
  const stopped = [...draft.active.keys(), ...tasksIn(draft, 'mapping')].filter((task) => !goesOn(task));
  for (const task of stopped) overrule(draft, task, 'pending');
  const before = closeDraft(draft);
  const moved = openDraft(onGraph(before, from, to), to, draft.now, draft.version, draft.code);
  // Slices follow each move, as a later graph may no longer know their tasks' ids. The walk also ends a mapping whose task is gone.
  for (const [map, mapping] of Object.entries(moved.run.maps ?? {}))
    setMapping(moved.run, map, withNewWalk(mapping, draft.version, draft.now));
  for (const task of misfitsOf(draft, to)) pin(moved, task);
  // Their parents may be others now.
  for (const task of allTasks(to)) if (isUnfinished(phaseOf(moved, task))) moved.changed.push(task);
  return {
    ...moved,
    wasActive: draft.wasActive,
    storedStatus: draft.storedStatus,
    news: {
      ...draft.news,
      changed: draft.news.changed.flatMap((task) => match[task] ?? []),
      unseen: draft.news.unseen.flatMap((task) => match[task] ?? []),
    },
    move: {
      restarted: stopped.flatMap((task) => match[task] ?? []),
      added: allTasks(to).filter((task) => matchOf(to, from)[task] === undefined),
      dropped: droppedUndone(before, from, to).map((task) => taskAt(from, task).id),
    },
  };
}

/** The tasks that have yet to begin, and whose code the new graph does not fit: their kind has changed, or a task before them is gone. */
function misfitsOf(draft: Draft, to: Graph): number[] {
  const from = draft.graph;
  const match = matchOf(from, to);
  const gone = allTasks(from).filter((task) => match[task] === undefined);
  const orphans = reach(from, gone, 'downstream');
  return allTasks(from).flatMap((task) => {
    const next = match[task];
    const isWaiting = ['pending', 'ready'].includes(phaseOf(draft, task)) && !draft.active.has(task);
    if (next === undefined || !isWaiting) return [];
    const [was, is] = [taskAt(from, task), taskAt(to, next)];
    return orphans.has(task) || was.kind !== is.kind || !was.map !== !is.map ? next : [];
  });
}

function droppedUndone(run: Run, from: Graph, to: Graph): number[] {
  return allTasks(from).filter((task) => {
    const phase = phaseAt(run, task);
    return matchOf(from, to)[task] === undefined && !['none', 'success', 'skipped'].includes(stateOf(phase));
  });
}

/** The run on another graph, with each task's history kept. */
export function onGraph(run: Run, from: Graph, to: Graph): Run {
  const moved = (task: number): number[] => {
    const index = matchOf(from, to)[task];
    return index === undefined ? [] : [index];
  };
  const movedCodes = (codes: string): string =>
    matchOf(to, from)
      .map((task) => codes[task ?? -1] ?? '.')
      .join('');
  const movedKeys = <T>(byTask: Record<number, T>, map: (value: T) => T): Record<number, T> =>
    Object.fromEntries(
      Object.entries(byTask).flatMap(([task, value]) =>
        moved(Number(task)).map((index) => [index, map(value)]),
      ),
    );
  const { backfill, asked, deliveries } = run;
  const losesTask = droppedUndone(run, from, to).some(
    (task) => backfill?.tasks[task] !== backfillCodes.outside,
  );
  return {
    ...run,
    ...itemsOnGraph(run, from, to),
    ...(run.releases &&
      pinsOf(matchOf(to, from).map((task) => (task === undefined ? task : releaseOf(run, task))))),
    ...versionsOnGraph(run, from, to),
    spec: to.hash,
    storedIds: storedIdsOn(run, from, to),
    date: run.interval ? dateOf(run.interval, to.spec.datedBy) : run.date,
    phases: movedCodes(run.phases),
    backfill: backfill && {
      ...backfill,
      tasks: movedCodes(backfill.tasks),
      ...(losesTask && { lostTask: true }),
    },
    active: run.active.flatMap((one) => moved(one.task).map((task) => ({ ...one, task }))),
    revocations: run.revocations.map((one) => {
      const former = one.former ?? { spec: from.hash, task: one.task, id: taskAt(from, one.task).id };
      return { ...one, former, task: moved(one.task)[0] ?? indexNamed(to, former.id) ?? -1 };
    }),
    choices: movedKeys(run.choices, (chosen) => chosen.flatMap(moved)),
    setUp: run.setUp && movedKeys(run.setUp, (fence) => fence),
    asked: { ...asked, signalsFrom: asked.signalsFrom && movedKeys(asked.signalsFrom, (turn) => turn) },
    deliveries: deliveries && {
      ...deliveries,
      after: carriedOver(deliveries.after, from, to).map((after) => after ?? null),
    },
    outbox: run.outbox?.map((one) => (one.task === undefined ? one : { spec: from.hash, ...one })),
  };
}
