import { partition } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { hashOf } from '../../engine/store/format.ts';
import type { Entry } from './pack-layer.ts';

const KB = 1024;
/** A larger file is kept apart from the small ones, which are those that people edit. */
const SMALL_FILE = 256 * KB;
const SMALL_LAYER = 512 * KB;
/** A runner fetches each layer by itself, so the layers of a large project are larger. */
const ABOUT_MOST_LAYERS = 128;

/**
 * Shares files out among small layers. They are halved by the hashes of their paths until each part is small enough, so
 * that an edit, or a file more or less, changes one layer and leaves the others as they were.
 */
export function splitEntries(entries: readonly Entry[]): Entry[][] {
  const sizeOf = (some: readonly Entry[]): number => sumBy(some, ({ bytes }) => bytes);
  const bits = new Map(entries.map((entry) => [entry, parseInt(hashOf(entry.path).slice(0, 8), 16)]));

  function halve(some: Entry[], most: number, depth: number): Entry[][] {
    if (some.length === 0) return [];
    if (some.length === 1 || depth === 32 || sizeOf(some) <= most) return [some];
    const halves = partition(some, (entry) => (((bits.get(entry) ?? 0) >>> depth) & 1) === 0);
    return halves.flatMap((half) => halve(half, most, depth + 1));
  }

  return partition(entries, ({ bytes }) => bytes <= SMALL_FILE).flatMap((some) =>
    halve(some, Math.max(SMALL_LAYER, 2 ** Math.ceil(Math.log2(sizeOf(some) / ABOUT_MOST_LAYERS))), 0),
  );
}
