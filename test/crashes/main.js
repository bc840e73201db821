/** Usage: node test/crashes/main.js [SCENARIO [COUNT [SEED]]]. With none, it runs all at full size. It needs Linux. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomOf } from '../faults/random.js';
import { killWhatIsLeft } from './pipeline.js';
import { pushKills } from './push-kills.js';
import * as local from './scenarios.js';

const scenarios = { ...local, pushKills };
const FULL_SIZE = {
  kills: 200,
  refreshKills: 50,
  pushKills: 30,
  fullDisk: 20,
  twoEngines: 40,
  ...(process.env.MILLRACE_PYTHON && { airflowKills: 30 }),
};
const MOUNT = 'mount -t tmpfs -o size=64m none "$SMALL_DISK" && exec "$@"';
const [named, given, seed = '1'] = process.argv.slice(2);

for (const name of named ? [named] : Object.keys(FULL_SIZE)) {
  const count = given ?? String(FULL_SIZE[name]);
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'millrace-crashes-')));
  try {
    if (name === 'fullDisk' && !process.env.SMALL_DISK) {
      // In a namespace of its own, a mount needs no root and ends with the process.
      const again = [process.execPath, process.argv[1], name, count, seed];
      const env = { ...process.env, SMALL_DISK: folder };
      execFileSync('unshare', ['-rm', 'sh', '-c', MOUNT, 'sh', ...again], { env, stdio: 'inherit' });
    } else {
      const random = randomOf(Number(seed));
      const counted = await scenarios[name](folder, random, Number(count), process.env.SMALL_DISK);
      console.log(JSON.stringify({ [name]: counted }));
    }
  } finally {
    await killWhatIsLeft();
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
