import type { DatasetView } from '../../replies/datasets.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { listDatasets } from '../../engine/queries/datasets.ts';
import { itemsOf, PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { DagSource } from '../dag-source.ts';

export interface DatasetOperations {
  listDatasets: (query: PageQuery & { name?: string }) => Promise<Page<DatasetView>>;
}

export function datasetOperations(engine: Engine, dags: DagSource): DatasetOperations {
  return {
    listDatasets: async ({ name, cursor, limit = PAGE_SIZES.usual }) =>
      listDatasets(engine, await itemsOf((page) => dags.list(page)), { name, cursor, limit }),
  };
}
