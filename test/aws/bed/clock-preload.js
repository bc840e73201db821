/** Loaded first by each function process and its children. Timers keep their real pace. */
import { openSync, readSync } from 'node:fs';

const file = openSync(new URL('offset', import.meta.url), 'r');
const offset = new Float64Array(1);
const realNow = Date.now;

Date.now = () => {
  readSync(file, offset, 0, offset.byteLength, 0);
  return realNow() + offset[0];
};
globalThis.Date = new Proxy(Date, {
  construct: (target, args, as) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], as),
});
