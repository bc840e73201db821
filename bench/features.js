/**
 * Every feature through every interface, at a usual size and at ten times that, as the rows of one Markdown table.
 * `CASES=history,datasets` chooses among the cases, and `THROUGH=CLI,API` among the interfaces.
 * `CLOCK=cpu` counts processor time, for a busy machine.
 */
import { cases } from './features/cases.js';
import { withBrowser } from './features/pages.js';
import { withSite } from './features/site.js';
import { stopwatch } from './features/stopwatch.js';

const INTERFACES = ['CLI', 'API', 'Console', 'simulate'];

function chosen(variable, names) {
  const asked = process.env[variable]?.split(',') ?? names;
  const unknown = asked.find((name) => !names.includes(name));
  if (unknown) throw new Error(`${variable} has no "${unknown}". Choose from ${names.join(', ')}.`);
  return names.filter((name) => asked.includes(name));
}

/** Resolves to the milliseconds of each feature that the case times, by its name and then by interface. */
async function measure({ prepare, steps }, site, interfaces) {
  // A simulation finds Python files from the working folder.
  process.chdir(site.root);
  const times = new Map();
  const ways = interfaces.flatMap((name) => site.ways[name] ?? []);
  for (const direct of new Set(ways.map((way) => way.direct))) await prepare?.(direct, site);
  for (const way of ways) {
    async function time(feature, verb, ...details) {
      times.set(feature, times.get(feature) ?? {});
      if (!way[verb]) return;
      const elapsed = stopwatch(way.isInProcess);
      await way[verb](...details);
      times.get(feature)[way.name] = elapsed();
    }
    await steps({ ...site, time, direct: way.direct, way });
  }
  return times;
}

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const rounded = (value) => Number(value.toPrecision(2)).toLocaleString('en-US');

async function compare(sites, names, interfaces) {
  printRow('Feature, at its usual size', 'Interface', 'Usual, ms', 'Ten times, ms', 'Ratio');
  printRow('---', '---', '--:', '--:', '--:');
  for (const name of names) {
    const usual = await measure(cases[name], sites[0], interfaces);
    const large = await measure(cases[name], sites[1], interfaces);
    for (const [feature, times] of usual) {
      for (const [at, [way, ms]] of Object.entries(times).entries()) {
        const tenfold = large.get(feature)[way];
        printRow(at === 0 ? feature : '', way, rounded(ms), rounded(tenfold), (tenfold / ms).toFixed(1));
      }
    }
  }
}

async function features() {
  const names = chosen('CASES', Object.keys(cases)).filter((name) => cases[name].canRun?.() ?? true);
  const interfaces = chosen('THROUGH', INTERFACES);
  const home = process.cwd();
  await withBrowser(interfaces.includes('Console'), (page) =>
    withSite(1, page, (usual) => withSite(10, page, (large) => compare([usual, large], names, interfaces))),
  );
  process.chdir(home);
  return {};
}

export const benchmarks = { features };
