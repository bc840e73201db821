/** How long a push takes to be running, and what a runner pays for a release, on the AWS test bed. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onBed } from './aws.js';

const ROUNDS = 7;
const dagFile = (version) => `import { dag } from 'millrace';
export default dag('bench', (d) => { d.task('only', () => ${version}); });`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the DAG, and gives its output with the milliseconds that the runner's call took, its start included. */
export async function timeRunner(bed) {
  const { invoke } = bed.lambda;
  let ms;
  bed.lambda.invoke = async (name, ...rest) => {
    const began = performance.now();
    const result = await invoke(name, ...rest);
    if (/Runner/.test(name)) ms = performance.now() - began;
    return result;
  };
  const { run: id } = await bed.api.trigger({ dag: 'bench' });
  await bed.settle();
  bed.lambda.invoke = invoke;
  const { state, tasks } = await bed.api.getRun({ dag: 'bench', id });
  if (state !== 'success') throw new Error(`The run is ${state}.`);
  return { ms, output: tasks.only.output };
}

function releases() {
  const project = { 'dags/bench.ts': dagFile(0) };
  for (let at = 0; at < 200; at++) project[`sql/${at}.sql`] = `select ${at} -- ${'comment '.repeat(200)}`;
  return onBed(project, async (bed) => {
    const cwd = bed.scratch.folder(project);
    await timeRunner(bed);
    const rounds = [];
    for (let version = 1; version <= ROUNDS; version++) {
      await bed.lambda.retire(/Runner/);
      const cold = await timeRunner(bed);
      const warm = await timeRunner(bed);
      writeFileSync(join(cwd, 'dags/bench.ts'), dagFile(version));
      const began = performance.now();
      const { stdout } = await bed.exec('bin/millrace.js', ['push', '--url', bed.url, '--json'], { cwd });
      const fresh = await timeRunner(bed);
      if (fresh.output !== version) throw new Error('The edit did not run.');
      rounds.push({
        'an edit of one file, from the push to its finished run (s)': (performance.now() - began) / 1000,
        'that push sends (KB)': JSON.parse(stdout).upload.bytes / 1024,
        "a cold runner's first task (ms)": cold.ms,
        "a warm runner's first task of a new release (ms)": fresh.ms,
        "a warm runner's task of a release that it has (ms)": warm.ms,
      });
    }
    return Object.fromEntries(
      Object.keys(rounds[0]).map((name) => [name, median(rounds.map((one) => one[name]))]),
    );
  });
}

export const benchmarks = { releases };
