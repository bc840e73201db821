/** Airflow's asset events. Each is an update of a dataset, and its `extra` is one of its writer's values. */
import pMap from 'p-map';
import type { Update } from '../../core/schedule/updates.ts';
import type { Peek } from '../peek/queries.ts';
import type { AssetFacts, DagFacts } from './facts.ts';
import { datasetNameOf, nameOf } from './import-schedule.ts';
import { airflowIdOf, timeOf } from './run-facts.ts';

const READ_AT_ONCE = { concurrency: 16 };

/** What a task has put in `outlet_events`. */
export interface OutletEvent {
  dest_asset_key: { name: string };
  extra: object;
}

const keyOfExtra = (asset: string): string => `_extra_${asset}`;

export function extrasOf(events: readonly OutletEvent[]): [key: string, json: string][] {
  return events
    .filter(({ extra }) => Object.keys(extra).length > 0)
    .map(({ dest_asset_key, extra }) => [keyOfExtra(dest_asset_key.name), JSON.stringify(extra)]);
}

/** The `consumed_asset_events` of a run that these updates have started. A touch is timed by that start. */
export function consumedEvents(
  dag: DagFacts,
  updates: string,
  startedAt: number,
  peek: Peek,
): Promise<object[]> {
  const within = (asset: AssetFacts): AssetFacts[] => [asset, ...asset.parts.flatMap(within)];
  const assets = dag.assets ? within(dag.assets) : [];

  async function eventOf({ dataset, by }: Update): Promise<object> {
    const known = assets.find((one) => datasetNameOf(one) === dataset);
    const name = known ? nameOf(known) : dataset;
    const asset = { name, uri: known?.uri ?? name, extra: known?.extra ?? {} };
    const event = { asset, extra: {}, source_aliases: [], timestamp: timeOf(startedAt) };
    if (!by) return event;
    const where = { dag: by.dag, run: { id: by.run } };
    const [run, [extra = '{}']] = await Promise.all([
      peek('run', where),
      peek('values', { ...where, task: by.task, key: keyOfExtra(name), items: 'none' }),
    ]);
    return {
      ...event,
      extra: JSON.parse(extra) as object,
      source_dag_id: by.dag,
      source_run_id: run && airflowIdOf(run),
      source_task_id: by.task,
      source_map_index: -1,
      timestamp: timeOf(Math.min(run?.endedAt ?? Infinity, startedAt)),
    };
  }
  return pMap(JSON.parse(updates) as Update[], eventOf, READ_AT_ONCE);
}
