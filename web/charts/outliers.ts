/** A value beyond so many times the highest of the lines' medians would flatten all the others. */
const REACH = 4;

/** The highest value that is no outlier. */
export function highestUsual(lines: readonly (readonly (number | null)[])[]): number {
  const sorted = lines.map((values) => values.filter((value) => value !== null).sort((a, b) => a - b));
  const medians = sorted.map((values) => values[Math.floor((values.length - 1) / 2)] ?? 0);
  const limit = REACH * Math.max(...medians, 0) || Infinity;
  return Math.max(...sorted.flat().filter((value) => value <= limit), 1);
}
