import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { airflowDags, simulate } from '../../dist/src/testing/index.js';

const PYTHON = process.env.MILLRACE_PYTHON;
export const FOLDER = 'test/airflow/project/dags';

/** The folder of the installed package. */
export const AIRFLOW = execFileSync(
  PYTHON,
  ['-c', "import importlib.util as u; print(u.find_spec('airflow').submodule_search_locations[0])"],
  { encoding: 'utf8' },
).trim();

export const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);

const loaded = new Map();

/** Simulates some of the DAGs of a file. */
export async function begin(file, ids, { folder = FOLDER, others = [], ...options } = {}) {
  const key = JSON.stringify([file, options.config]);
  if (!loaded.has(key)) loaded.set(key, airflowDags(`${folder}/${file}`, { folder, config: options.config }));
  const dags = (await loaded.get(key)).filter(({ id }) => [ids].flat().includes(id));
  const sim = await simulate([...dags, ...others], { now: '2024-03-06', ...options });
  const later = (minutes) => sim.until(new Date(sim.now().getTime() + minutes * 60_000));
  return { ...sim, later, tasksOf: async (dag) => (await sim.runs(dag))[0].tasks };
}
