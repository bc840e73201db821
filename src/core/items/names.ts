import { InputError, NotFoundError } from '../base/errors.ts';
import { countOf } from '../base/words.ts';
import { itemTaskId } from '../graph/slice-graph.ts';
import type { TaskSpec } from '../graph/spec.ts';
import { mappingOf, ownerOf, placeOfItem, sliceRef } from '../run/mapping.ts';
import { refOf, type Run, type TaskRef } from '../run/run.ts';

/** A task of a run or of a slice, as users know it. */
export function publicName(
  run: Pick<Run, 'id' | 'slice'>,
  { id, itemOf }: TaskSpec,
): { run: string; task: string; item?: number } {
  if (!itemOf) return { run: run.id, task: id };
  return { run: ownerOf(run.id), task: itemOf.task, item: (run.slice?.first ?? 0) + itemOf.at };
}

/** Such as `load[3]`. */
export function withItem({ task, item }: { task: string; item?: number }): string {
  return item === undefined ? task : `${task}[${item}]`;
}

/** `load`, from `load[3]`. */
export function withoutItem(name: string): string {
  return name.replace(/\[\d+\]$/, '');
}

/** Why a task of a run has no such item, if so. */
export function itemMistake(run: Pick<Run, 'maps'>, { id, map }: TaskSpec, item: number): Error | undefined {
  if (map === undefined) return new InputError(`${id} has no "each", and so no items. Leave --item out.`);
  const total = mappingOf(run, map)?.list?.total;
  if (total === undefined)
    return new NotFoundError(`In this run, ${id} has no list yet, and so no item ${item}.`);
  if (Number.isInteger(item) && item >= 0 && item < total) return undefined;
  const range = total > 0 ? ` They are numbered from 0 to ${total - 1}.` : '';
  return new NotFoundError(`In this run, ${id} has ${countOf(total, 'item')}, and no item ${item}.${range}`);
}

/** Where the tries of a task's own code are recorded: with the task, or with each of its items. */
export function recordsOfTask(run: Run, { id, map }: TaskSpec): TaskRef[] {
  const mapping = mappingOf(run, map);
  if (!mapping) return [{ ...refOf(run), task: id }];
  const { list } = mapping;
  if (!list) return [];
  return Array.from({ length: list.total }, (_, item) => {
    const { slice, at } = placeOfItem(list, item);
    return { ...sliceRef(run, mapping, slice), task: itemTaskId(id, at) };
  });
}
