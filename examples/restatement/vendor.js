/** Plays the vendor: `node vendor.js` delivers the raw files of March 2024, and `node vendor.js restate` corrects three days. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

const RESTATED = [5, 6, 7];
const twoDigits = (number) => String(number).padStart(2, '0');

/** Each file has one hour's sales, a line for each. */
export function deliver(data, restate = false) {
  mkdirSync(join(data, 'raw'), { recursive: true });
  for (const day of restate ? RESTATED : Array.from({ length: 31 }, (_, at) => at + 1)) {
    for (let hour = 0; hour < 24; hour++) {
      const sales = [100 + day, 120 + hour, ...(restate ? [1_000] : [])];
      writeFileSync(join(data, `raw/2024-03-${twoDigits(day)}T${twoDigits(hour)}`), sales.join('\n'));
    }
  }
}

if (process.argv[1]?.endsWith('vendor.js')) deliver('data', process.argv[2] === 'restate');
