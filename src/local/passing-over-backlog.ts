import type { Engine } from '../engine/context/engine.ts';
import type { SqliteTable } from './sqlite-table.ts';

/** The whole list is read again after this many times as long as it took, which is at the next tick if it is short. */
const REST = 500;

/**
 * Lists what is due, for the ticks of an engine that serves only some runs. Thousands of others may stay due, as after
 * a large mark, so between two whole lists it gives only what has come due lately.
 */
export function passingOverBacklog(
  table: Pick<SqliteTable, 'due'>,
  { clock, timing }: Pick<Engine, 'clock' | 'timing'>,
): SqliteTable['due'] {
  let [listedAt, wholeAt] = [-Infinity, -Infinity];
  return async (by) => {
    // A writer chooses a due time a while before it commits.
    const [from, began] = [listedAt - timing.lease, clock.now()];
    listedAt = began;
    if (began < wholeAt) return table.due(by, from);
    const all = await table.due(by);
    wholeAt = began + Math.min(REST * (clock.now() - began), timing.recheck.most);
    return all;
  };
}
