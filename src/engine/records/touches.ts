import type { VersionRanges } from '../../core/run/basis.ts';
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

/** How often each date of an external dataset has been touched. That count is its version. */
export interface Touches {
  versions: VersionRanges;
  /** The id of the latest touch. */
  latest: string;
}

export const touchRecords = storeOf<string, Touches>((sort) => ({ partition: partitions.datasets, sort }));
