import {
  confirmBackfill,
  confirmRefresh,
  steerBackfill,
  type SteerOptions,
} from '../../engine/commands/backfills.ts';
import type { Engine } from '../../engine/context/engine.ts';
import type { BackfillOptions } from '../../engine/queries/backfill-plan.ts';
import { previewBackfill } from '../../engine/queries/backfill-preview.ts';
import { listBackfills, viewBackfill } from '../../engine/queries/backfill-view.ts';
import { previewRefresh, type RefreshOptions } from '../../engine/queries/refresh-preview.ts';
import { readBackfill } from '../../engine/records/backfills.ts';
import { PAGE_SIZES, type Page, type PageQuery } from '../../engine/store/page.ts';
import type { TokenOption } from '../../engine/store/token.ts';
import type { BackfillPreview, BackfillSummary, BackfillView } from '../../replies/backfills.ts';
import type { DagSource, OfDag } from '../dag-source.ts';

export interface BackfillOperations {
  listBackfills: (query: PageQuery) => Promise<Page<BackfillSummary>>;
  getBackfill: (query: { id: string } & Pick<PageQuery, 'cursor'>) => Promise<BackfillView>;
  previewBackfill: (request: OfDag & BackfillOptions & PageQuery & TokenOption) => Promise<BackfillPreview>;
  confirmBackfill: (request: OfDag & BackfillOptions & { token: string }) => Promise<BackfillView>;
  previewRefresh: (request: RefreshOptions & PageQuery & TokenOption) => Promise<BackfillPreview>;
  confirmRefresh: (request: RefreshOptions & { token: string }) => Promise<BackfillView>;
  steerBackfill: (request: { id: string; action: string } & SteerOptions) => Promise<BackfillView>;
}

export function backfillOperations(engine: Engine, dags: DagSource): BackfillOperations {
  return {
    listBackfills: ({ cursor, limit = PAGE_SIZES.usual }) => listBackfills(engine, { cursor, limit }),
    getBackfill: async ({ id, cursor }) => viewBackfill(engine, await readBackfill(engine.table, id), cursor),
    previewBackfill: async ({ dag, ...options }) => previewBackfill(engine, await dags.newest(dag), options),
    confirmBackfill: async ({ dag, ...options }) => confirmBackfill(engine, await dags.newest(dag), options),
    previewRefresh: (options) => previewRefresh(engine, options),
    confirmRefresh: (options) => confirmRefresh(engine, options, (dag) => dags.newest(dag)),
    steerBackfill: ({ id, action, ...options }) =>
      steerBackfill(engine, id, action, options, (dag) => dags.newest(dag)),
  };
}
