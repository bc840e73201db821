import { wholeShare } from './whole-share.ts';

/** How much of a shared capacity background work may fill. The rest is kept free for live tasks. */
export function backgroundShare(capacity: number, share = 0.8): number {
  return wholeShare(capacity, share);
}
