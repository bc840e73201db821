import { closeSync, copyFileSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The time of every function process. It runs at the real pace from `start`, and can be moved on. */
export function openClock(folder, start) {
  const preload = join(folder, 'clock-preload.mjs');
  copyFileSync(new URL('clock-preload.js', import.meta.url), preload);
  const file = openSync(join(folder, 'offset'), 'w');
  const offset = new Float64Array(1);
  function advance(ms) {
    offset[0] += ms;
    writeSync(file, offset, 0, offset.byteLength, 0);
  }
  advance(start - Date.now());
  return {
    now: () => Date.now() + offset[0],
    advance,
    environment: { NODE_OPTIONS: `--import=${pathToFileURL(preload)}` },
    close: () => closeSync(file),
  };
}
