/** A share of a count, rounded down. */
export function wholeShare(count: number, share: number): number {
  // 0.8 is not exact in binary, and 0.8 × 10 must be 8.
  return Math.floor(count * share + 1e-9);
}
