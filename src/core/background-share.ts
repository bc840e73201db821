/** How much of a shared capacity background work may fill. The rest is kept free for live tasks. */
export function backgroundShare(capacity: number): number {
  return Math.floor(capacity * 0.8);
}
