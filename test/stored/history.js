/** What the API says of the past. It does not depend on the time at which it is asked. */
export async function readHistory(api) {
  const runs = [];
  const logs = [];
  const items = [];
  for (const { dag } of (await api.listDags({})).items) {
    for (const { run: id } of (await api.listRuns({ dag })).items) {
      const run = await api.getRun({ dag, id });
      runs.push(run);
      for (const [task, { tries, items: counts }] of Object.entries(run.tasks)) {
        if (counts) items.push({ dag, id, task, items: (await api.listItems({ dag, id, task })).items });
        const text = tries > 0 && !counts && (await api.getLog({ dag, id, task })).text;
        if (text) logs.push({ dag, id, task, text });
      }
    }
  }
  const events = (await api.listEvents({})).items.map(({ event }) => event);
  const [audit, stale, datasets, releases] = await Promise.all(
    ['listAudit', 'listStale', 'listDatasets', 'listReleases'].map(
      async (name) => (await api[name]({})).items,
    ),
  );
  return { runs, logs, items, events, audit, stale, datasets, releases };
}
