/**
 * The same verbs through each interface, with the arguments that `simulate` takes. A way lacks what its interface lacks.
 * A verb that starts work resolves when that is done, but for `trigger` and `signal`.
 * `direct` is the quickest way to the same state, for what a case needs and does not time.
 */
import { remoteOperations } from '../../dist/src/api/client.js';
import { wholeAmendment } from '../../dist/src/engine/commands/amendment.js';
import { itemsOf } from '../../dist/src/engine/store/page.js';
import { simulate } from '../../dist/src/testing/index.js';
import { millrace } from '../width/measure.js';

const LONG_ENOUGH_MS = 60_000;

/** Adds to a way the verbs that are a request and then a wait. */
function withWork(way, { finish, calm }) {
  const then =
    (wait, request) =>
    async (...details) => {
      await request(...details);
      await wait();
    };
  const working = ['clear', 'mark', 'cancel', 'backfill', 'refresh', 'touch'];
  return {
    async run(dag, options) {
      await then(finish, way.trigger)(dag, options);
      const { state } = await way.latest(dag);
      if (state !== 'success') throw new Error(`A run of ${dag} ended as ${state}.`);
    },
    ...way,
    ...Object.fromEntries(working.map((verb) => [verb, then(finish, way[verb])])),
    calm,
  };
}

function argumentsOf(detail) {
  if (typeof detail !== 'object') return detail === undefined ? [] : [String(detail)];
  return Object.entries(detail).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (value === true) return [flag];
    return [flag, typeof value === 'object' ? JSON.stringify(value) : String(value)];
  });
}

export function cliWay(root, waits, direct) {
  const command =
    (name, ...flags) =>
    (...details) =>
      millrace(root, name, ...details.flatMap(argumentsOf), ...flags);
  const plain = `run check status next logs output trigger pause signal cancel touch stale datasets backfills
    shadows pools diff`.split(/\s+/);
  return withWork(
    {
      name: 'CLI',
      direct,
      ...Object.fromEntries(plain.map((name) => [name, command(name)])),
      dags: command('status'),
      failed: command('status', '--failed'),
      showRun: async (dag) => command('status')(dag, { id: (await direct.latest(dag)).run }),
      why: (dag, { task }) => command('why')(dag, task),
      clear: command('clear', '--yes'),
      previewClear: command('clear', '--dry-run'),
      mark: command('mark', '--yes'),
      backfill: command('backfill', '--yes'),
      previewBackfill: command('backfill', '--dry-run'),
      refresh: command('refresh', '--yes'),
      previewRefresh: command('refresh', '--dry-run'),
      events: command('events', '--limit', '100000'),
      audit: command('audit', '--limit', '100000'),
    },
    waits,
  );
}

export function apiWay(url, waits) {
  const api = remoteOperations(url, {});
  const all = (name, input) => itemsOf((page) => api[name]({ ...input, ...page }));
  /** For replies that are pages, and not lists. */
  async function whole(name, input) {
    let cursor;
    do cursor = (await api[name]({ ...input, cursor })).next;
    while (cursor);
  }
  const amend = (name, input) => wholeAmendment((cursor) => api[name]({ ...input, cursor }));
  const confirm = async (what, input) =>
    api[`confirm${what}`]({ ...input, token: (await api[`preview${what}`](input)).token });
  const way = withWork(
    {
      name: 'API',
      latest: async (dag) => (await api.listRuns({ dag, limit: 1 })).items[0],
      dags: () => all('listDags'),
      status: (dag) => Promise.all([api.getDag({ dag }), api.getGrid({ dag })]),
      showRun: (dag) => whole('getRun', { dag }),
      failed: (dag) => all('listFailed', { dag }),
      next: (dag, { count }) => api.listComing({ dag, limit: count }),
      graph: (dag) => whole('getGraph', { dag }),
      timeline: (dag) => whole('getTimeline', { dag }),
      trends: (dag) => api.getTrends({ dag }),
      calendar: (dag, year) => whole('getCalendar', { dag, year }),
      why: (dag, query) => api.why({ dag, ...query }),
      items: (dag, task) => api.listItems({ dag, task, order: 'failedFirst' }),
      async logs(dag, task) {
        let page;
        do page = await api.getLog({ dag, task, chunk: page?.next });
        while (page.status === 'more');
      },
      output: (dag, task) => whole('getOutputText', { dag, task }),
      shadows: (dag) => api.listShadows({ dag }),
      trigger: (dag, options) => api.trigger({ dag, ...options }),
      pause: (dag) => api.pause({ dag }),
      resume: (dag) => api.resume({ dag }),
      signal: (dag, name, options) => api.signal({ dag, name, ...options }),
      clear: (dag, options) => amend('clear', { dag, ...options }),
      previewClear: (dag, options) => amend('clear', { dag, ...options, dryRun: true }),
      mark: (dag, state, options) => amend('mark', { dag, state, ...options }),
      cancel: (dag, options) => amend('cancel', { dag, ...options }),
      backfill: (dag, options) => confirm('Backfill', { dag, ...options }),
      previewBackfill: (dag, options) => api.previewBackfill({ dag, ...options }),
      backfills: () => all('listBackfills'),
      datasets: () => all('listDatasets'),
      touch: (dataset, options) => api.touch({ dataset, ...options }),
      stale: () => itemsOf(({ cursor }) => api.listStale({ cursor })),
      refresh: () => confirm('Refresh', {}),
      previewRefresh: () => api.previewRefresh({}),
      pools: () => all('listPools'),
      events: () => all('listEvents'),
      audit: () => all('listAudit'),
      releases: async () => (await all('listReleases')).reverse(),
      diff: (from) => api.compareReleases({ from }),
      // Each request waits until the edits before it are in force.
      deploy: () => api.pause({ dag: 'hourly' }).then(waits.finish),
    },
    waits,
  );
  return Object.assign(way, { direct: way });
}

/** `load` gives the project's DAGs and config as their files have them now. */
export async function simulateWay(load) {
  const { dags, config } = await load();
  const sim = await simulate(dags, { config });
  async function pass(ms, one = sim) {
    // Its tasks print in this process, between the table's rows.
    const { log } = console;
    console.log = () => undefined;
    await one.until(new Date(one.now().getTime() + ms));
    console.log = log;
  }
  const finish = () => pass(LONG_ENOUGH_MS);
  await finish();
  const way = withWork(
    {
      ...sim,
      name: 'simulate',
      isInProcess: true,
      latest: async (dag) => (await sim.status(dag)).runs[0],
      showRun: sim.runs,
      previewClear: (dag, options) => sim.clear(dag, { ...options, dryRun: true }),
      previewBackfill: (dag, options) => sim.backfill(dag, { ...options, dryRun: true }),
      previewRefresh: () => sim.refresh({ dryRun: true }),
      deploy: async () => sim.deploy((await load()).dags),
      /** A simulation of its own, as time would otherwise pass for every case. */
      async live(ids, ms, settings) {
        const some = dags.filter(({ id }) => ids.test(id));
        await pass(ms, await simulate(some, { config: { ...config, ...settings } }));
      },
    },
    { finish, calm: finish },
  );
  return Object.assign(way, { direct: way });
}
