/**
 * What is timed. `prepare` makes a case's state, once under `dev` and once in the simulation. `steps` is called for each
 * interface, and its `time(feature, verb, ...arguments)` passes over a verb that the interface lacks.
 * A feature's name gives its usual size.
 */
import { spawnSync } from 'node:child_process';
import { DAY } from '../../dist/src/core/time/duration.js';
import { airflowFiles, daysAgo, fleetFiles, pythonFiles } from './files.js';

const lastDays = (days) => ({ from: daysAgo(days + 1), to: daysAgo(2) });
const running = (feature, dag) => ({ steps: ({ time }) => time(feature, 'run', dag) });

const project = {
  async steps({ time, times }) {
    await time('`check` of 30 DAGs beside those of the other cases', 'check');
    await time('`status` of them all', 'dags');
    await time('`status --failed` of one', 'failed', 'team0');
    await time('Their datasets', 'datasets');
    await time('Their deadlines', 'deadlines');
    await time('`run` of one', 'run', 'team4');
    await time('A day of their schedules', 'live', /^team/, DAY);
    await time('The `next` 50 intervals', 'next', 'quarters', { count: 50 * times });
  },
};

const tasks = {
  async prepare(direct) {
    await direct.mark('wide', 'success', lastDays(30));
    await direct.run('wide');
  },
  async steps({ time, times }) {
    await time('`run` of 200 tasks', 'run', 'wide');
    await time('`status` of that DAG', 'status', 'wide');
    await time('`status` of that run', 'showRun', 'wide');
    await time('Its graph', 'graph', 'wide');
    await time('Its Gantt chart', 'timeline', 'wide');
    await time('`why` of its last task', 'why', 'wide', { task: `t${200 * times - 1}` });
    const below = { ...lastDays(30), tasks: 't1', downstream: true };
    await time('Preview of a `clear --downstream` in 30 such runs', 'previewClear', 'wide', below);
  },
};

const history = {
  async prepare(direct, { times }) {
    await direct.mark('hourly', 'success', lastDays(40 * times));
  },
  async steps({ time, times }) {
    const [all, some] = [lastDays(40 * times), lastDays(2 * times)];
    await time('`mark` of 48 runs as failed, in a history of 960', 'mark', 'hourly', 'failed', {
      ...some,
      tasks: 't3',
    });
    await time('`status` of that history', 'status', 'hourly');
    await time('Its failed runs', 'failed', 'hourly');
    await time('Its calendar', 'calendar', 'hourly', Number(all.to.slice(0, 4)));
    await time('Its charts', 'trends', 'hourly');
    await time('Its `shadows`', 'shadows', 'hourly');
    await time('Preview of a backfill over it', 'previewBackfill', 'hourly', all);
    await time('`clear --failed` over it', 'clear', 'hourly', { ...all, failed: true });
  },
};

const signals = {
  async steps({ time, times, direct, way }) {
    if (!way.signal) return;
    const range = lastDays(30 * times);
    for (let back = 0; back < 30 * times; back++)
      await direct.trigger('approvals', { date: daysAgo(back + 2) });
    await direct.calm();
    await time('A `signal` to one of 30 runs that wait', 'signal', 'approvals', 'approved', {
      date: range.to,
    });
    await time('`cancel` of them all', 'cancel', 'approvals', range);
  },
};

const mapped = {
  prepare: (direct) => direct.run('mapped'),
  async steps({ time }) {
    await time('A task mapped over 300 items', 'run', 'mapped');
    await time('Its items, failed ones first', 'items', 'mapped', 'load');
    await time('A group of three tasks over 50 items', 'run', 'grouped');
  },
};

const pools = {
  async steps({ time }) {
    await time('100 tasks in a pool', 'run', 'pooled');
    await time('`pools`', 'pools');
  },
};

const events = {
  async steps({ time }) {
    await time('30 tasks that miss a deadline, with callbacks', 'live', /^late$/, 2 * DAY);
    await time('30 tasks that retry, with callbacks', 'run', 'flaky');
    await time('All `events` so far', 'events');
  },
};

const backfills = {
  async steps({ time, times }) {
    const request = { ...lastDays(30 * times), rerun: true };
    await time('A `backfill` of 30 days that depend on the past', 'backfill', 'totals', request);
    await time('`backfills`', 'backfills');
  },
};

const datasets = {
  async prepare(direct, { times }) {
    await direct.touch('tariffs', lastDays(20 * times));
    for (const dag of ['prices', 'averages']) await direct.backfill(dag, lastDays(20 * times));
  },
  async steps({ time, times, direct, way }) {
    const range = lastDays(20 * times);
    if (!way.touch) await direct.touch('tariffs', range);
    await time('`touch` of 20 days of a dataset', 'touch', 'tariffs', range);
    await time('The 40 `stale` results', 'stale');
    await time('Preview of their refresh', 'previewRefresh');
    await time('Their `refresh`, which also starts a DAG', 'refresh');
  },
};

const logs = {
  async steps({ time }) {
    await time('Writing a log of 5,000 lines and an output of 10,000 rows', 'run', 'talker');
    await time('Reading that log', 'logs', 'talker', 'talk');
    await time('Reading that output', 'output', 'talker', 'rows');
  },
  prepare: (direct) => direct.run('talker'),
};

const audit = {
  async prepare(direct, { times }) {
    for (let round = 0; round < 25 * times; round++) {
      await direct.pause('child');
      await direct.resume('child');
    }
  },
  steps: ({ time }) => time('The `audit` log, with 50 more entries', 'audit'),
};

const retention = {
  steps: ({ time, times }) =>
    time('Four days of hourly runs, with a retention of one', 'live', /^expiring$/, 4 * times * DAY, {
      retention: '1d',
    }),
};

const releases = {
  async steps({ time, times, direct, way, write }) {
    if (way.deploy || (await direct.releases()).length < 2) write(fleetFiles(times, `added_for_${way.name}`));
    await time('A release that changes 30 DAGs', 'deploy');
    await direct.deploy();
    await time('Its `diff`', 'diff', (await direct.releases()).at(-2).release);
  },
};

const python = {
  async prepare(direct, { times, write }) {
    write(pythonFiles(times));
    await direct.deploy();
  },
  steps: ({ time }) => time('20 Python tasks in two files', 'run', 'python'),
};

/** It comes last, as a command loads every Airflow file, whichever DAG it is about. */
const airflow = {
  canRun: () => spawnSync(process.env.MILLRACE_PYTHON ?? 'python3', ['-c', 'import airflow']).status === 0,
  async prepare(direct, { times, write }) {
    write(airflowFiles(times));
    await direct.deploy();
  },
  async steps({ time }) {
    await time('`check` with three Airflow files more', 'check');
    await time('A chain of five Airflow tasks', 'run', 'airflow0');
  },
};

export const cases = {
  project,
  tasks,
  history,
  branches: running('30 branches and their joins', 'branches'),
  sensors: running('50 sensors that wait for a second', 'sensors'),
  waits: running('Waits for 30 DAGs', 'summary'),
  signals,
  triggers: running('20 tasks that start a DAG', 'parent'),
  mapped,
  teardown: running('30 setups and their teardowns', 'clusters'),
  conf: running('20 tasks with a `conf` of 20 fields', 'configured'),
  pools,
  events,
  backfills,
  datasets,
  logs,
  audit,
  retention,
  releases,
  python,
  airflow,
};
