import type { Blobs } from '../engine/ports/blobs.ts';

export function memoryBlobs(): Blobs {
  const blobs = new Map<string, string>();
  return {
    put(key, text) {
      blobs.set(key, text);
      return Promise.resolve();
    },
    get: (key) => Promise.resolve(blobs.get(key)),
    deleteIn(folder, most) {
      const keys = [...blobs.keys()].filter((key) => key.startsWith(folder)).slice(0, most);
      for (const key of keys) blobs.delete(key);
      return Promise.resolve(keys.length);
    },
  };
}
