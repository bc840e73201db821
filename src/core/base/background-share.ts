import { wholeShare } from './whole-share.ts';

/** How much of a shared capacity background work may fill. The rest is kept free for live tasks. */
export function backgroundShare(capacity: number, share = 0.8): number {
  return wholeShare(capacity, share);
}

/** The slots that background work may fill. It may always have one, or it would never run on a machine with one. */
export function backgroundSlots(slots: number, share?: number): number {
  return Math.max(backgroundShare(slots, share), 1);
}
