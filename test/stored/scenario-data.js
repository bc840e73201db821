/** The part of the scenario for the DAGs that 0.2.0 added. */

export const DAYS = ['2024-03-02', '2024-03-03', '2024-03-04'];

/** `site.edit` makes the second edition current. `site.ownDag` is the DAG that only this place has. */
export async function playDataScenario({ api, until, advance, edit, ownDag }) {
  const comesTo = (state, dag, run, task) =>
    until(async () => (await api.why({ dag, ...run, task })).state === state);
  const first = { id: 'first' };

  await advance('1s');
  for (const date of DAYS) await comesTo('success', 'totals', { date });
  await comesTo('success', 'bills', { date: DAYS[2] });
  for (const dag of ['uploads', 'cluster', 'statements', 'edited'])
    await api.trigger({ dag, ...first, note: 'For the fixture' });
  await comesTo('success', 'uploads', first, 'measure');
  await comesTo('success', 'uploads', { ...first, item: 1 }, 'file.load');
  await comesTo('waiting', 'uploads', { ...first, item: 2 }, 'file.ready');
  await comesTo('waiting', 'cluster', first, 'gate');
  await api.cancel({ dag: 'cluster', ...first, note: 'It costs too much' });
  await comesTo('retrying', 'cluster', first, 'stop');

  for (const task of ['fetch', 'dropped']) await comesTo('success', 'edited', first, task);
  await comesTo('waiting', 'edited', first, 'gate');
  await edit();
  await api.clear({ dag: 'edited', ...first, tasks: 'download' });
  await until(async () => (await api.getRun({ dag: 'edited', ...first })).tasks.download?.output === 2);
  await api.trigger({ dag: ownDag, ...first });
  await comesTo('waiting', ownDag, first, 'gate');

  const staleIn = async (dag) => (await api.listStale({ dag })).items.length;
  await api.touch({ dataset: 'tariffs', date: DAYS[0], note: 'Corrected' });
  await until(async () => (await staleIn('totals')) === 2);
  await until(async () => (await api.listRuns({ dag: 'index' })).items.length === 1);
  const refresh = { dag: 'totals', maxRuns: 1, note: 'After the correction' };
  await api.confirmRefresh({ ...refresh, token: (await api.previewRefresh(refresh)).token });
  await comesTo('retrying', 'totals', { date: DAYS[0] }, 'total');
  await api.touch({ dataset: 'tariffs', date: DAYS[2] });
  await comesTo('retrying', 'bills', { date: DAYS[2] }, 'bill');
  await api.pause({ dag: 'halves', note: 'No longer needed' });
}
