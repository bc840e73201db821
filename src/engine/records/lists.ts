/** The lists that mapped tasks run for. */
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { InputError } from '../../core/base/errors.ts';
import { limits } from '../../core/base/limits.ts';
import { withCommas } from '../../core/base/words.ts';
import type { Payload } from '../../core/base/payload.ts';
import type { BlobReader } from '../ports/blobs.ts';
import { loadChecked, loadJson } from './payloads.ts';

const LOADED_AT_ONCE = 8;

/** Each slice takes its stretch of the whole list, and each item its entry of a stretch, so a list is parsed only once. */
const lists = new LRUCache<string, { value: unknown }>({ maxSize: 2 * limits.outputBytes });

/** The value that a payload holds. It is shared, and must not be changed. */
export async function loadList(blobs: BlobReader, payload: Payload | undefined): Promise<unknown> {
  if (!payload || 'json' in payload) return payload && JSON.parse(payload.json);
  let known = lists.get(payload.blob);
  if (!known) {
    const json = await loadChecked(blobs, payload.blob, 'list');
    lists.set(payload.blob, (known = { value: JSON.parse(json) }), { size: json.length });
  }
  return known.value;
}

/** One JSON list from the parts that some payloads give. It loads no more once they are past the limit on an output. */
export async function joinPayloads(
  blobs: BlobReader,
  payloads: readonly (Payload | undefined)[],
  partOf: (json: string | undefined) => string,
): Promise<string> {
  let bytes = 1;
  const parts = await pMap(
    payloads,
    async (payload) => {
      const part = partOf(await loadJson(blobs, payload));
      bytes += Buffer.byteLength(part) + 1;
      if (bytes > limits.outputBytes)
        throw new InputError(
          `The outputs of its items are together more than the limit of ${withCommas(limits.outputBytes)} bytes. Write data with ctx.publish, and return its target.`,
        );
      return part;
    },
    { concurrency: LOADED_AT_ONCE },
  );
  return `[${parts.join()}]`;
}
