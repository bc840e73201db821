import type { Blobs } from '../engine/ports/blobs.ts';

export function memoryBlobs(): Blobs {
  const blobs = new Map<string, string>();
  return {
    put(key, text) {
      blobs.set(key, text);
      return Promise.resolve();
    },
    get: (key) => Promise.resolve(blobs.get(key)),
  };
}
