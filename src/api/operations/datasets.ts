import { touch, type TouchOptions } from '../../engine/commands/touch.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { listDatasets } from '../../engine/queries/datasets.ts';
import { listStale } from '../../engine/queries/stale.ts';
import type { StaleSelection } from '../../engine/staleness/select-stale.ts';
import { itemsOf, PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { DatasetTouch, DatasetView, StaleResult } from '../../replies/datasets.ts';
import type { DagSource } from '../dag-source.ts';

export interface DatasetOperations {
  listDatasets: (query: PageQuery & { name?: string }) => Promise<Page<DatasetView>>;
  touch: (request: TouchOptions & { dataset: string }) => Promise<DatasetTouch>;
  listStale: (query: StaleSelection & Pick<PageQuery, 'cursor'>) => Promise<Page<StaleResult>>;
}

export function datasetOperations(engine: Engine, dags: DagSource): DatasetOperations {
  return {
    listDatasets: async ({ name, cursor, limit = PAGE_SIZES.usual }) =>
      listDatasets(engine, await itemsOf((page) => dags.list(page)), { name, cursor, limit }),
    touch: ({ dataset, ...options }) => touch(engine, dataset, options),
    async listStale(query) {
      const named = query.dag === undefined ? undefined : await dags.deployed(query.dag);
      return named?.undeployed ? { items: [] } : listStale(engine, query);
    },
  };
}
