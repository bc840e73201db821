/** A project that uses every feature. Each count is its usual size, and is multiplied by `times`. `SEED` changes the graphs. */
import { DAY } from '../../dist/src/core/time/duration.js';

const TODAY = Date.now();
export const daysAgo = (days) => new Date(TODAY - days * DAY).toISOString().slice(0, 10);

function randomFrom(seed) {
  let state = seed;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

/** Each task follows up to three of the 50 before it. */
function randomGraph(size, random) {
  const parentOf = (at) => `t${at - 1 - random(Math.min(at, 50))}`;
  return Array.from({ length: size }, (_, at) => ({
    id: `t${at}`,
    after: at === 0 ? [] : [...new Set(Array.from({ length: 1 + random(3) }, () => parentOf(at)))],
  }));
}

const text = JSON.stringify;
const graph = (size, random) =>
  `for (const { id, after } of ${text(randomGraph(size, random))}) d.task(id, { after }, (ctx) => ctx.date);`;
const repeat = (count, body) => `for (let at = 0; at < ${count}; at++) { ${body} }`;
const list = (count) => `d.task('list', () => Array.from({ length: ${count} }, (_, at) => 'file-' + at))`;
const paused = (schedule, more = '') =>
  `{ schedule: '${schedule}', start: '${daysAgo(4_000)}', catchup: 'latest', startPaused: true, ${more} }`;

const fileOf = (id, options, body, head = '') => [
  `dags/${id}.js`,
  `import { dag } from 'millrace';\n${head}\nexport default dag('${id}', ${options}, (d) => {\n${body}\n});\n`,
];

/** Daily DAGs, most of which read what an earlier one writes. An `edit` adds a task to each. */
export function fleetFiles(times, edit) {
  const random = randomFrom(Number(process.env.SEED ?? 1));
  const files = Array.from({ length: 30 * times }, (_, at) => {
    const reads = at % 5 === 0 ? '' : `reads: 'table${random(at)}',`;
    return fileOf(
      `team${at}`,
      `{ schedule: '@daily', owner: 'owner${at % 7}', tags: ['tag${at % 11}'], deadline: '30h' }`,
      `${graph(1 + random(6), random)}
      d.task('publish', { after: 't0', ${reads} writes: 'table${at}' }, () => 1);
      ${edit ? `d.task('${edit}', () => 1);` : ''}`,
    );
  });
  return Object.fromEntries(files);
}

/** By id: the options, the body, and what stands before them. */
function featureDags(times, random) {
  return {
    wide: [paused('@daily'), graph(200 * times, random)],
    hourly: [
      paused('@hourly'),
      `${graph(4, random)} d.task('trial', { after: 't0', shadow: true, verify: () => true }, () => 1);`,
    ],
    quarters: [
      `{ schedule: '*/15 9-17 * * 1-5', timezone: 'Europe/Paris', startPaused: true }`,
      graph(1, random),
    ],
    expiring: [`{ schedule: '@hourly' }`, graph(2, random)],
    branches: [
      '{}',
      repeat(
        30 * times,
        `const after = d.branch('choose' + at, () => 'left' + at);
        const sides = ['left', 'right'].map((side) => d.task(side + at, { after }, () => 1));
        d.task('join' + at, { after: sides, rule: 'none_failed_min_one_success' }, () => 1);`,
      ),
    ],
    sensors: [
      '{ maxActiveTasks: 1000 }',
      `const began = d.task('begin', (ctx) => ctx.now().getTime());
      ${repeat(50 * times, `d.sensor('s' + at, { after: began, every: '1s' }, async (ctx) => ctx.now() - (await ctx.output(began)) > 900);`)}`,
    ],
    summary: [paused('@daily'), repeat(30 * times, `d.wait('w' + at, { dag: 'team' + at });`)],
    approvals: [
      paused('@daily', 'maxActiveRuns: 1000'),
      `d.task('pay', { after: d.wait('approval', { signal: 'approved' }) }, () => 1);`,
    ],
    parent: ['{}', repeat(20 * times, `d.trigger('start' + at, { dag: 'child', conf: () => ({ at }) });`)],
    child: ['{}', `d.task('t', (ctx) => ctx.conf.at);`],
    mapped: [
      '{}',
      `const load = d.task('load', { each: ${list(300 * times)} }, (ctx) => ctx.item.length);
      d.task('sum', { after: load }, async (ctx) => (await ctx.output(load)).length);`,
    ],
    grouped: [
      '{}',
      `d.group('file', { each: ${list(50 * times)} }, (g) => {
        const parse = g.task('parse', (ctx) => ctx.item);
        g.task('quarantine', { after: parse, rule: 'one_failed' }, () => 1);
        return g.task('load', { after: parse }, (ctx) => ctx.output(parse));
      });`,
    ],
    clusters: [
      '{}',
      repeat(
        30 * times,
        `const start = d.task('start' + at, () => 1);
        d.task('stop' + at, { after: d.task('use' + at, { after: start }, () => 1), teardown: [start] }, () => 1);`,
      ),
    ],
    configured: [
      '{ conf }',
      repeat(20 * times, `d.task('t' + at, (ctx) => ctx.conf['field' + at]);`),
      `import { z } from 'zod';
      const fields = Array.from({ length: ${20 * times} }, (_, at) => ['field' + at, z.int().default(at)]);
      const conf = z.object(Object.fromEntries(fields));`,
    ],
    pooled: ['{}', repeat(100 * times, `d.task('t' + at, { pools: { warehouse: 1 + (at % 2) } }, () => 1);`)],
    late: [
      `{ schedule: '@daily', start: '${daysAgo(-1)}' }`,
      repeat(
        30 * times,
        `d.task('t' + at, { deadline: '1m', on: { 'deadline.missed': () => {} } }, (ctx) => ctx.sleep('5m'));`,
      ),
    ],
    flaky: [
      `{ on: { 'task.retrying': (event) => console.log(event.reason) } }`,
      repeat(
        30 * times,
        `d.task('t' + at, { retries: 1, retryDelay: '0s' }, (ctx) => { if (ctx.try === 1) throw new Error('Not yet'); });`,
      ),
    ],
    totals: [
      paused('@daily'),
      `d.task('add', { after: d.task('load', () => 1), dependsOnPast: true }, () => 1);`,
    ],
    prices: [paused('@daily'), `d.task('t', { reads: 'tariffs', writes: 'prices' }, () => 1);`],
    averages: [
      paused('@daily'),
      `d.task('t', { reads: { dataset: 'prices', window: '1d' }, writes: 'averages' }, () => 1);`,
    ],
    index: [
      `{ schedule: { on: ['averages'] }, maxActiveRuns: 1 }`,
      `d.task('t', (ctx) => ctx.updates.length);`,
    ],
    talker: [
      '{}',
      `d.task('talk', () => { ${repeat(5_000 * times, `console.log('Loaded row ' + at + ' of the file of orders');`)} });
      d.task('rows', () => Array.from({ length: ${10_000 * times} }, (_, at) => ({ id: at, name: 'customer ' + at })));`,
    ],
  };
}

export function projectFiles(times) {
  const dags = featureDags(times, randomFrom(Number(process.env.SEED ?? 1)));
  return {
    'package.json': text({ type: 'module' }),
    'millrace.config.js': `import { defineConfig } from 'millrace';
export default defineConfig({ pools: { warehouse: { slots: 4 } }, datasets: { tariffs: { external: true } } });`,
    ...fleetFiles(times),
    ...Object.fromEntries(Object.entries(dags).map(([id, parts]) => fileOf(id, ...parts))),
  };
}

/** Ten tasks share each Python file. */
export function pythonFiles(times) {
  const jobs = Array.from({ length: 2 * times }, (_, at) => [
    `jobs/job${at}.py`,
    'import json\n\ndef load(ctx):\n    return json.dumps(ctx.date)\n',
  ]);
  const body = repeat(20 * times, `d.python('t' + at, 'jobs/job' + Math.floor(at / 10) + '.py:load');`);
  return Object.fromEntries([...jobs, fileOf('python', '{}', body)]);
}

/** The first of them has five tasks for each of `times`, and the rest five. */
export function airflowFiles(times) {
  const files = Array.from({ length: 3 * times }, (_, at) => [
    `dags/airflow${at}.py`,
    `from airflow.sdk import DAG, task

with DAG("airflow${at}", schedule=None):
    @task
    def add(total):
        return total + 1

    total = 0
    for _ in range(${at === 0 ? 5 * times : 5}):
        total = add(total)
`,
  ]);
  return Object.fromEntries(files);
}
