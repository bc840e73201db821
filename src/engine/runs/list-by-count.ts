/** The list of a mapped task whose items are only counted, as each finds its own arguments by its index. */
import { damageOf, InputError } from '../../core/base/errors.ts';
import { taskAt } from '../../core/graph/graph.ts';
import type { Count } from '../../core/graph/spec.ts';
import { lengthMistake, type FoundList } from '../../core/items/begin.ts';
import type { Draft } from '../../core/run/draft.ts';
import { refOf } from '../../core/run/run.ts';
import type { Engine } from '../context/engine.ts';
import { loadList } from '../records/lists.ts';
import { outputsFolder, savePayload } from '../records/payloads.ts';
import { readTask } from '../records/tasks.ts';

const MADE_BY = {
  product: (counts: number[]) => counts.reduce((a, b) => a * b, 1),
  sum: (counts: number[]) => counts.reduce((a, b) => a + b, 0),
  min: (counts: number[]) => Math.min(...counts),
  max: (counts: number[]) => Math.max(...counts),
};

export async function listByCount(
  { table, blobs }: Engine,
  { run, graph }: Draft,
  count: Count,
): Promise<FoundList> {
  async function lengthOf(task: number): Promise<number> {
    const { id, map } = taskAt(graph, task);
    const { tries, output } = await readTask(table, { ...refOf(run), task: id });
    const outcome = tries.at(-1)?.outcome;
    if (outcome?.kind === 'succeeded' && outcome.length !== undefined) return outcome.length;
    const list = outcome?.kind === 'succeeded' && (await loadList(blobs, output));
    if (!Array.isArray(list))
      throw new InputError(`It is mapped over the output of "${id}", which has left no list.`);
    // An item that has returned nothing has no entry.
    return map === undefined ? list.length : list.filter((entry) => entry !== null).length;
  }
  async function valueOf(one: Count): Promise<number> {
    if (typeof one === 'number') return one;
    return 'task' in one ? lengthOf(one.task) : MADE_BY[one.by](await Promise.all(one.of.map(valueOf)));
  }
  const total = await valueOf(count).catch((error: unknown) =>
    error instanceof InputError ? error : damageOf(error),
  );
  if (typeof total !== 'number') return { mistake: total.message };
  const mistake = lengthMistake(total, 'items');
  if (mistake) return { mistake };
  const json = JSON.stringify([...Array(total).keys()]);
  return { payload: await savePayload(blobs, outputsFolder(refOf(run)), json), total };
}
