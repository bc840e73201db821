/** Airflow's own files on the local engine. `MILLRACE_PYTHON` must name an interpreter that has Airflow. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { runToEnd, withDev } from './dev.js';
import { chain, mono } from './graphs.js';
import { familyOf, inProject, megabytes, MILLRACE, timed } from './project.js';

/** As long as an idle Python server stays, and a little more. */
const IDLE_MS = 130_000;

const fileOf = (tasks, options) => `import json
from datetime import datetime, timezone
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

def noop():
    pass

with DAG("bench", start_date=datetime(2024, 1, 1, tzinfo=timezone.utc), max_active_tasks=1024, ${options}):
    tasks = json.loads('${JSON.stringify(tasks.map(({ id, after }) => ({ id, after })))}')
    operators = {task["id"]: PythonOperator(task_id=task["id"], python_callable=noop, do_xcom_push=False) for task in tasks}
    for task in tasks:
        [operators[parent] for parent in task["after"]] >> operators[task["id"]]
`;

function withFile(tasks, options, measure) {
  return inProject([], {}, (root) => {
    rmSync(join(root, 'dags/bench.ts'));
    writeFileSync(join(root, 'dags/bench.py'), fileOf(tasks, options));
    return measure(root);
  });
}

const pssOf = ({ pid }) =>
  familyOf(pid).reduce((sum, one) => sum + megabytes(one.pid, 'smaps_rollup', 'Pss'), 0);

const graph = () =>
  withFile(mono, 'schedule=None', (root) =>
    withDev(root, async (engine) => ({
      'mono-1400, with the start of its server (s)': (await runToEnd(engine, 'bench')) / 1000,
      'mono-1400 again (s)': (await runToEnd(engine, 'bench')) / 1000,
      'dev just after, summed PSS (MB)': pssOf(engine.dev),
    })),
  );

const backfill = () =>
  withFile(chain(10), 'schedule="@daily", max_active_runs=100', async (root) => {
    const range = ['--from', '2024-01-01', '--to', '2024-04-09', '--max-runs', '100'];
    const { ms, stdout } = await timed(
      process.execPath,
      [MILLRACE, 'backfill', 'bench', ...range, '--slots', '4', '--yes', '--json'],
      root,
    );
    if (JSON.parse(stdout).runs.succeeded !== 100) throw new Error(stdout);
    return { '100 days of a 10-task chain, the whole command (s)': ms / 1000 };
  });

const idle = () =>
  withFile(chain(1), 'schedule=None', (root) =>
    withDev(root, async (engine) => {
      await runToEnd(engine, 'bench');
      await delay(10_000);
      const soon = pssOf(engine.dev);
      await delay(IDLE_MS);
      return {
        'dev 10 s after a task, summed PSS (MB)': soon,
        'idle dev, summed PSS (MB)': pssOf(engine.dev),
      };
    }),
  );

export const benchmarks = {
  airflow: async () => ({ ...(await graph()), ...(await backfill()) }),
  'airflow-idle': idle,
};
