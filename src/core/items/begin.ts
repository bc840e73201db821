/** How a mapped task comes by its list, and begins. */
import { itemAt } from '../base/item-at.ts';
import { isSameJson } from '../base/json.ts';
import { limits, pastLimit } from '../base/limits.ts';
import type { Payload } from '../base/payload.ts';
import { clip } from '../base/words.ts';
import { addEvent, phaseOf, releaseIn, setPhase, type Draft } from '../run/draft.ts';
import { mappingOf, setMapping, withNewWalk } from '../run/mapping.ts';
import { isUnfinished } from '../run/phase.ts';
import { tasksBeingStopped } from '../run/room.ts';
import { holdInScope } from '../run/teardown.ts';
import { noteBegun, noteRequest } from '../run/versions.ts';

export type FoundList = { payload: Payload; total: number } | { mistake: string };

/** The mapped tasks that may begin now, by the id of their map. */
export function readyMaps(draft: Draft, heldBack: ReadonlySet<number>): [string, number[]][] {
  if (draft.run.status.state === 'queued' || draft.graph.mapped.size === 0) return [];
  const stopping = tasksBeingStopped(draft);
  const isReady = (task: number): boolean =>
    phaseOf(draft, task) === 'ready' &&
    !heldBack.has(task) &&
    !stopping.has(task) &&
    holdInScope(draft, task) === undefined;
  return [...draft.graph.mapped].flatMap(([map, tasks]): [string, number[]][] =>
    tasks.some(isReady) ? [[map, tasks.filter(isReady)]] : [],
  );
}

/** What is wrong with a value as a list of items, if anything. */
export function listMistake(list: unknown, what: string): string | undefined {
  if (!Array.isArray(list)) {
    const found = list === undefined ? 'nothing' : clip(JSON.stringify(list), 80);
    return `"each" needs a list, and ${what} is ${found}.`;
  }
  return lengthMistake(list.length, `items in ${what}`);
}

export function lengthMistake(length: number, what: string): string | undefined {
  const excess = pastLimit(length, limits.items, what);
  return excess && `${excess} Put several in one item, or split the work over more runs.`;
}

export function beginItems(draft: Draft, map: string, tasks: readonly number[], found: FoundList): void {
  const { run, graph, version, now } = draft;
  const mapping = mappingOf(run, map) ?? { key: `${version}-${itemAt(tasks, 0)}`, failing: [], orders: [] };
  if ('mistake' in found) {
    setMapping(run, map, { ...mapping, listMistake: found.mistake });
    for (const task of tasks) {
      setPhase(draft, task, 'badList');
      addEvent(draft, 'task.failed', task, found.mistake);
    }
    return;
  }
  const isNew = !isSameJson(mapping.list?.payload, found.payload);
  const sliceSize = graph.spec.maps?.[map]?.sliceSize ?? 1;
  const made = isNew && { list: { ...found, since: version, sliceSize }, orders: [], failing: [] };
  setMapping(run, map, withNewWalk({ ...mapping, ...made }, version, now));
  if (isNew && mapping.list) redoGroup(draft, map, itemAt(tasks, 0));
  for (const task of tasks) {
    noteBegun(draft, task);
    setPhase(draft, task, 'mapping');
  }
}

/** A result for another list is none for this one (G10). So the whole group runs again, for the request that began `cause`. */
function redoGroup(draft: Draft, map: string, cause: number): void {
  const { run, graph } = draft;
  const ended = (graph.mapped.get(map) ?? []).filter(
    (task) => phaseOf(draft, task) !== 'none' && !isUnfinished(phaseOf(draft, task)),
  );
  for (const task of graph.mapped.get(map) ?? []) noteRequest(draft, task, false);
  for (const task of ended) {
    setPhase(draft, task, 'pending');
    draft.pinned.set(task, releaseIn(draft, cause));
  }
  if (!run.backfill) return;
  const codes = run.backfill.tasks.split('');
  for (const task of ended) codes[task] = itemAt(codes, cause);
  run.backfill = { ...run.backfill, tasks: codes.join('') };
}
