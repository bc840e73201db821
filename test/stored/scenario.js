/** What is done to an engine before its state is kept. */

export const BEGINS_AT = '2024-03-05T00:10Z';

/** `site.until` polls, and `site.advance` moves the engine's clock and lets it tick. */
export async function playScenario({ api, until, advance }) {
  const comesTo = (state, dag, run, task) =>
    until(async () => (await api.why({ dag, ...run, task })).state === state);
  const backfill = async (request) =>
    api.confirmBackfill({ ...request, token: (await api.previewBackfill(request)).token });
  const heardOf = (type) =>
    until(async () => (await api.listEvents({})).items.some(({ event }) => event.type === type));

  await advance('1s');
  await comesTo('failed', 'prices', { date: '2024-03-02' });
  await comesTo('success', 'prices', { date: '2024-03-03' }, 'load_v2');
  await comesTo('waiting', 'prices', { date: '2024-03-04' }, 'file');
  await comesTo('waiting', 'summary', { date: '2024-03-04' }, 'prices');
  await until(async () =>
    (await api.getDag({ dag: 'punctual' })).deadlines.some(({ state }) => state === 'met'),
  );
  await advance('10m');
  await heardOf('deadline.missed');

  await backfill({ dag: 'prices', from: '2024-02-27', to: '2024-02-29', maxRuns: 1 });
  // Its plan is long enough to need a blob.
  const { id: cancelled } = await backfill({
    dag: 'paused',
    from: '2024-01-01',
    to: '2024-01-31',
    maxRuns: 1,
  });
  await comesTo('waiting', 'paused', { date: '2024-01-01' }, 'gate');
  await api.steerBackfill({ id: cancelled, action: 'cancel' });
  await heardOf('backfill.ended');
  await api.trigger({ dag: 'chores', id: 'first' });
  const connectionTest = await api.testConnection({ name: 'warehouse' });

  await api.trigger({ dag: 'release', id: 'first' });
  await api.trigger({ dag: 'training', id: 'first' });
  await comesTo('waiting', 'release', { id: 'first' }, 'approval');
  await comesTo('waiting', 'training', { id: 'first' }, 'train');
  await api.trigger({ dag: 'release', id: 'second', conf: { notes: 'n'.repeat(1000) } });
  await api.signal({ dag: 'release', id: 'second', name: 'approved', payload: 'early' });
  await api.trigger({ dag: 'training', id: 'second' });
  await until(async () => (await api.listPools({})).items.some(({ waiting }) => waiting === 1));

  await comesTo('retrying', 'chores', { id: 'first' }, 'flaky');
  for (const task of ['command', 'shortage']) await comesTo('success', 'chores', { id: 'first' }, task);
  await comesTo('success', 'prices', { date: '2024-02-27' }, 'load_v2');
  await comesTo('waiting', 'prices', { date: '2024-02-28' }, 'file');

  await api.trigger({ dag: 'crash', id: 'first' });
  await until(async () => (await api.getLog({ dag: 'crash', task: 'hangs', coming: true })).text);
  return { connectionTest: connectionTest.id, cancelled };
}
