import { setTimeout as delay } from 'node:timers/promises';
import pMap from 'p-map';

const ATTEMPTS = 7;
const BATCHES_AT_ONCE = 8;

/**
 * Sends items in batches. A batch call can succeed and yet leave some items undone: `send` returns
 * those, and they are sent again after a growing, jittered wait.
 */
export async function inBatches<Item>(
  items: readonly Item[],
  size: number,
  send: (batch: Item[]) => Promise<Item[]>,
): Promise<void> {
  const batches = Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
  await pMap(
    batches,
    async (batch) => {
      for (let attempt = 1, left = await send(batch); left.length > 0; left = await send(left)) {
        if (++attempt > ATTEMPTS)
          throw new Error(`AWS left ${left.length} items of a batch undone, ${ATTEMPTS} times.`);
        await delay(Math.random() * 10 * 2 ** attempt);
      }
    },
    { concurrency: BATCHES_AT_ONCE },
  );
}
