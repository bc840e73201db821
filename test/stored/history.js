/** What the API says of the past. It does not depend on the time at which it is asked. */
export async function readHistory(api) {
  const runs = [];
  const logs = [];
  for (const { dag } of (await api.listDags({})).items) {
    for (const { run: id } of (await api.listRuns({ dag })).items) {
      const run = await api.getRun({ dag, id });
      runs.push(run);
      for (const [task, { tries }] of Object.entries(run.tasks)) {
        const text = tries > 0 && (await api.getLog({ dag, id, task })).text;
        if (text) logs.push({ dag, id, task, text });
      }
    }
  }
  const events = (await api.listEvents({})).items.map(({ event }) => event);
  return { runs, logs, events, audit: (await api.listAudit({})).items };
}
