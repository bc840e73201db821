import { keyOfTarget, NO_DAG } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

/** One record serves every DAG that has `autoRefresh`, so that results which need each other are refreshed together. */
export interface AutoRefresh {
  /** When the latest change was made that has yet to be looked at. */
  changedAt?: number;
  /** Its latest refresh. One that `isStarting` may not have been written yet. */
  latest?: { id: string; isStarting?: boolean };
  /** It has left results out because of others that somebody else must repair first. */
  hasHeldBack?: boolean;
}

export const AUTO_REFRESH = { kind: 'autoRefresh', dag: NO_DAG, id: '' } as const;

export const autoRefreshRecords = storeOf<typeof AUTO_REFRESH, AutoRefresh>(keyOfTarget);
