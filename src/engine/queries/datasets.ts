/** Who writes and reads each dataset, and how far it has come. */
import { NotFoundError } from '../../core/base/errors.ts';
import { normalId } from '../../core/base/ids.ts';
import { suggest } from '../../core/base/words.ts';
import { isExternal, type Settings } from '../../core/graph/settings.ts';
import type { Run } from '../../core/run/run.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import type { DatasetView } from '../../replies/datasets.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { intervalView, nameIn } from '../reads/labels.ts';
import type { DatasetWriter } from '../reads/lookup.ts';
import { writtenRuns } from '../reads/partitions.ts';
import { touchRecords } from '../records/touches.ts';
import { pageOf, pageWithin, type Page, type Paging } from '../store/page.ts';

const RUNS_SEARCHED = 100;
const USERS_LISTED = 100;

interface Dataset extends Pick<DatasetView, 'readers' | 'starts'> {
  writers: DatasetWriter[];
}

function datasetsIn(dags: readonly KnownDag[], { datasets = {} }: Settings): Map<string, Dataset> {
  const all = new Map<string, Dataset>();
  const named = (name: string): Dataset => {
    const dataset = all.get(name) ?? { writers: [], readers: [], starts: [] };
    all.set(name, dataset);
    return dataset;
  };
  for (const name of Object.keys(datasets)) named(normalId(name));
  for (const dag of dags.filter(({ state }) => !state.absent)) {
    for (const name of dag.graph.spec.onUpdates?.datasets ?? []) named(name).starts.push(dag.state.id);
    for (const { id: task, reads = [], writes = [] } of dag.graph.spec.tasks) {
      for (const name of writes) named(name).writers.push({ dag, task });
      for (const { dataset, window, offset, match } of reads)
        named(dataset).readers.push({
          dag: dag.state.id,
          task,
          window: window === undefined ? undefined : formatDuration(window),
          offset:
            offset === undefined ? undefined : (offset < 0 ? '-' : '+') + formatDuration(Math.abs(offset)),
          match,
        });
    }
  }
  return all;
}

/** By name. With a `name`, it is only that one. */
export async function listDatasets(
  reader: Reader,
  dags: readonly KnownDag[],
  { name, cursor = '', limit }: Paging & { name?: string },
): Promise<Page<DatasetView>> {
  const all = datasetsIn(dags, reader.settings);
  const names = [...all.keys()].sort();
  if (name !== undefined && !all.has(normalId(name)))
    throw new NotFoundError(`There is no dataset "${name}". ${suggest(name, names)}`);
  const wanted = [...all]
    .filter(([one]) => (name === undefined ? one >= cursor : one === normalId(name)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const { items, next } = await pageOf(wanted, limit, ([one]) => one);
  const views = await Promise.all(items.map(([one, dataset]) => viewDataset(reader, one, dataset)));
  return pageWithin(views, (view) => view.name, next);
}

async function viewDataset(reader: Reader, name: string, dataset: Dataset): Promise<DatasetView> {
  const writers = dataset.writers.slice(0, USERS_LISTED);
  return {
    name,
    external: isExternal(reader.settings, name),
    writers: writers.map(({ dag, task }) => ({ dag: dag.state.id, task })),
    readers: dataset.readers.slice(0, USERS_LISTED),
    starts: dataset.starts.slice(0, USERS_LISTED),
    latest: (await latestWritten(reader, writers)) ?? (await latestTouched(reader, name)),
  };
}

async function latestTouched({ table }: Reader, name: string): Promise<DatasetView['latest']> {
  const date = (await touchRecords.read(table, name))?.value.versions.at(-1)?.[1];
  return date === undefined ? null : { date, interval: null };
}

async function latestWritten(
  reader: Reader,
  writers: readonly DatasetWriter[],
): Promise<DatasetView['latest']> {
  let latest: { run: Run; dag: KnownDag } | undefined;
  for (const writer of writers) {
    for await (const { run } of writtenRuns(reader, writer, RUNS_SEARCHED)) {
      if (!latest || spanOfRun(run).end > spanOfRun(latest.run).end) latest = { run, dag: writer.dag };
      break;
    }
  }
  if (!latest) return null;
  const { dag, id: run, date, interval } = latest.run;
  return {
    dag,
    run,
    name: nameIn(latest.dag, run),
    date,
    interval: interval ? intervalView(interval) : null,
  };
}
