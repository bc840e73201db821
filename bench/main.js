/** Usage: npm run bench [-- NAME...]. `docs/performance.md` has the method and the current figures. */
import { arch, availableParallelism } from 'node:os';
import { benchmarks as airflow } from './airflow.js';
import { benchmarks as aws } from './aws.js';
import { benchmarks as backfill } from './backfill.js';
import { benchmarks as web } from './console.js';
import { benchmarks as features } from './features.js';
import { benchmarks as items } from './items.js';
import { benchmarks as local } from './local.js';
import { benchmarks as python } from './python.js';
import { benchmarks as scale } from './scale.js';
import { benchmarks as scaling } from './scaling.js';
import { benchmarks as releases } from './releases.js';
import { benchmarks as sensors } from './sensors.js';
import { benchmarks as spot } from './spot.js';
import { benchmarks as stale } from './stale.js';
import { benchmarks as warning } from './warning.js';
import { benchmarks as width } from './width.js';
import { benchmarks as workloads } from './workloads.js';

const benchmarks = {
  ...workloads,
  ...items,
  ...python,
  ...airflow,
  ...local,
  ...backfill,
  ...sensors,
  ...aws,
  ...releases,
  ...stale,
  ...warning,
  ...scaling,
  ...scale,
  ...width,
  ...features,
  ...web,
  ...spot,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from ${Object.keys(benchmarks).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} ${arch()} cores`);
for (const name of names) {
  for (const [what, value] of Object.entries(await benchmarks[name]())) {
    console.log(`${what.padEnd(60)} ${Number(value.toPrecision(3))}`);
  }
}
