/** How the work in a fixture must end, wherever it is carried on. */
import { expect } from 'vitest';
import { DAYS } from './scenario-data.js';

export const endOf = ({ dag }) => (dag === 'cluster' ? 'cancelled' : 'success');

/** What had succeeded is as it was, unless it was stale, as a refresh may have replaced that. */
export function expectResultsKept({ runs: before, stale = [] }, runs) {
  for (const { dag, run, tasks } of before) {
    const after = runs.find((one) => one.dag === dag && one.run === run);
    const wasStale = (task) => stale.some((one) => one.dag === dag && one.run === run && one.task === task);
    for (const [id, task] of Object.entries(tasks))
      if (task.state === 'success' && !wasStale(id)) expect(after.tasks[id]).toMatchObject(task);
  }
}

/** Waits for the work that had yet to begin, and checks what all of it made. */
export async function expectDataEnded({ api, until }, place) {
  const runsOf = async (dag) => (await api.listRuns({ dag })).items;
  const outputsOf = async (dag, task) =>
    Promise.all(
      (await runsOf(dag)).map(async ({ run: id }) => (await api.getRun({ dag, id })).tasks[task].output),
    );
  const refreshes = async () => (await api.listBackfills({})).items.filter(({ kind }) => kind === 'refresh');
  await until(async () => (await refreshes()).every(({ endedAt }) => endedAt));
  await until(async () => (await runsOf('index')).filter(({ endedAt }) => endedAt).length === 2);

  expect({
    refreshes: (await refreshes()).map(({ state }) => state),
    stale: (await api.listStale({})).items.map(({ dag, date }) => `${dag} ${date}`),
    updates: (await outputsOf('index', 'dates')).sort(),
    measured: await outputsOf('uploads', 'measure'),
    loaded: await outputsOf('uploads', 'file.load'),
    stopped: await outputsOf('cluster', 'stop'),
    mailed: await outputsOf('mailing', 'send'),
    editions: [await outputsOf('edited', 'report'), await outputsOf('edited', 'download')],
  }).toEqual({
    refreshes: ['success', 'success'],
    // The second touch came after the refresh had been planned.
    stale: [`readings ${DAYS[2]}`, `totals ${DAYS[2]}`],
    updates: [[DAYS[0]], [DAYS[2]]],
    measured: [[5, null, 5]],
    loaded: [['NORTH', 'BAD', 'SOUTH']],
    stopped: ['cluster-1'],
    mailed: ['all'],
    editions: [[1], [2]],
  });
  if (place === 'local') expect(await outputsOf('python', 'length')).toEqual([[3, 5]]);
}
