import { listOf } from '../../core/base/words.ts';
import { itemsOf } from '../../engine/store/page.ts';
import type { DatasetView } from '../../replies/datasets.ts';
import { connectWithConfig } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function datasets(
  invocation: Invocation,
  _options: object,
  name: string | undefined,
): Promise<number> {
  const { operations } = await connectWithConfig(invocation);
  const most = name === undefined ? 3 : Infinity;
  invocation.show(await itemsOf((page) => operations.listDatasets({ ...page, name })), (views) => {
    const rows = views.map((view) => [
      view.name,
      view.external ? 'external' : listOf(view.writers.map(nameOf), most),
      listOf([...view.readers.map(nameOf), ...view.starts.map((dag) => `${dag} (scheduled on it)`)], most),
      view.latest?.name ?? view.latest?.date ?? 'none',
    ]);
    return rows.length > 0
      ? table(['DATASET', 'WRITERS', 'READERS', 'LATEST'], rows)
      : 'No task reads or writes a dataset.';
  });
  return exitCodes.done;
}

function nameOf({ dag, task, window, offset, match }: DatasetView['readers'][number]): string {
  const how = [window && `window ${window}`, offset && `offset ${offset}`, match && `by ${match}`].filter(
    Boolean,
  );
  return `${dag}/${task}${how.length > 0 ? ` (${how.join(', ')})` : ''}`;
}
