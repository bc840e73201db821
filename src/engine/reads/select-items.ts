/** Narrows a clear or a mark to some items of the mapped tasks that it has selected. */
import { NotFoundError } from '../../core/base/errors.ts';
import { findTask, reach, taskAt, type Graph } from '../../core/graph/graph.ts';
import { itemMistake } from '../../core/items/names.ts';
import { closeDraft, type Draft } from '../../core/run/draft.ts';
import { isSpoilt } from '../../core/run/phase.ts';
import type { ItemsOf } from '../../core/run/requests.ts';
import { phaseAt } from '../../core/run/run.ts';
import type { Reader } from '../context/engine.ts';
import { findItem } from './read-items.ts';
import type { AmendSelection } from './replacers.ts';
import { selectTasks, type Selected } from './select-tasks.ts';

export interface SelectedItems {
  tasks: number[];
  itemsOf: ItemsOf;
  /** Why the run has no such item as was asked for. */
  mistake?: Error;
}

/**
 * `item` is meant for the mapped tasks that were named, and for the others of their groups. Tasks that `upstream` or
 * `downstream` adds outside those are taken whole.
 */
export async function selectItems(
  reader: Reader,
  draft: Draft,
  selected: Selected,
  selection: AmendSelection,
  newest: Graph,
): Promise<SelectedItems> {
  const { graph, run } = draft;
  const { item, upstream, downstream } = selection;
  const only = selection.failed ? ({ only: 'failed' } as const) : undefined;
  if (item === undefined) return { tasks: selected.tasks, itemsOf: () => only };
  const { tasks: named } = await selectTasks(reader.clock, graph, { tasks: selection.tasks }, newest);
  const mistakes = named.map((task) => itemMistake(run, taskAt(graph, task), item));
  const mapped = named.filter((_, at) => !mistakes[at]);
  const maps = new Set(mapped.map((task) => taskAt(graph, task).map));
  const tasks = new Set([
    ...(upstream ? reach(graph, mapped, 'upstream') : mapped),
    ...(downstream ? reach(graph, mapped, 'downstream') : []),
  ]);
  for (const task of only ? tasks : []) {
    if (!maps.has(taskAt(graph, task).map)) continue;
    const found = await findItem(reader, closeDraft(draft), graph, task, item);
    if (!isSpoilt(phaseAt(found.run, findTask(found.graph, found.id)))) tasks.delete(task);
  }
  return {
    tasks: [...tasks].sort((a, b) => a - b),
    itemsOf: (task) => (maps.has(taskAt(graph, task).map) ? { ...only, item } : only),
    mistake:
      mapped.length > 0 ? undefined : (mistakes.find((one) => one instanceof NotFoundError) ?? mistakes[0]),
  };
}
