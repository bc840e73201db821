/**
 * Faults that break a guarantee on purpose, to show that its checker fires. Each makes a port misbehave, or hands the
 * product something else than the checkers are told of, so none needs a hook in the product or knows its records.
 */
import { plantedInDatasets } from './datasets/planted.js';
import { plantedInItems, withoutReleases } from './items/planted.js';
import { HOUR, MINUTE } from './product.js';
import { identify } from './reader/views.js';

const withPort = (name, changed) => ({
  engine: (engine, world) => ({ ...engine, [name]: { ...engine[name], ...changed(engine[name], world) } }),
});
const withOptions = (options) => ({
  plan: (plan) => ({ ...plan, options: { ...plan.options, ...options } }),
});
const withTasks = (changed) => ({
  plan: (plan) => ({ ...plan, tasks: plan.tasks.map((task) => ({ ...task, ...changed(task) })) }),
});
const asking = (what, changed) => ({
  request: (name, request) => (name === what ? { ...request, ...changed } : request),
});

/** Each has the words with which it must be `caught`. */
export const planted = {
  'a clock runs five minutes fast': {
    caught: /^G1: .* began before its interval ended/,
    ...withPort('clock', (clock) => ({ now: () => clock.now() + 5 * MINUTE })),
  },
  'the schedule passes over intervals that it owes': {
    caught: /^G1: .* has a gap/,
    plan: (plan) => (plan.options.schedule ? withOptions({ catchup: 'latest' }).plan(plan) : plan),
  },
  'a DAG that should run once has no schedule': {
    caught: /^G1: .* never had its one run/,
    plan: (plan) => ({ ...plan, once: false }),
  },
  'latestOnly is ignored': {
    caught: /^G2: .* began in an old interval/,
    ...withTasks(() => ({ latestOnly: false })),
  },
  "a write to a task's record wins every race": {
    caught: /^G2: /,
    ...withPort('table', (table, world) => ({
      async put(row) {
        if (identify(row).kind !== 'task') return table.put(row);
        return table.put({ ...row, version: ((await world.table.get(row))?.version ?? 0) + 1 });
      },
    })),
  },
  'a clear takes the tasks downstream unasked': {
    caught: /^G2: the request "clear" did otherwise/,
    ...asking('clear', { downstream: true }),
  },
  'a cancel is answered and not carried out': {
    caught: /^G2: a cancel of . left out/,
    ...asking('cancel', { dryRun: true }),
  },
  'a backfill runs with another conf': {
    caught: /^G2: .* sees the conf/,
    ...asking('backfill', { conf: { other: true } }),
  },
  'a wait for a duration is cut short': {
    caught: /^G2: the wait .* ended early/,
    ...withTasks((task) => task.for && { for: '1s' }),
  },
  'a trigger does not wait for its run': {
    caught: /^G2: the trigger .* succeeded before/,
    ...withTasks(({ kind }) => kind === 'trigger' && { wait: false }),
  },
  'history is kept for a tenth of its retention': {
    caught: /^G2: .* expired early/,
    engine: ({ settings, ...engine }) => ({
      ...engine,
      settings: { ...settings, retention: settings.retention && settings.retention / 10 },
    }),
  },
  "retention cannot delete a task's record": {
    caught: /G3: task.* outlives its run/,
    ...withPort('table', (table) => ({
      range: async (range) => (range.partition.startsWith('task#') ? [] : table.range(range)),
    })),
  },
  'the table forgets when a run is due': {
    caught: /^G3: .* is unfinished, and is not due/,
    ...withPort('table', (table) => ({
      put: (row) => table.put(identify(row).kind === 'run' ? { ...row, due: undefined } : row),
    })),
  },
  'the index of due times falls three days behind': {
    caught: /^Two days after the faults stopped:\nG3: /,
    ...withPort('table', (table) => ({ due: (by) => table.due(by - 72 * HOUR) })),
  },
  'more runs get run slots than the DAG allows': {
    caught: /^G4: .* exceeds maxActiveRuns/,
    ...withOptions({ maxActiveRuns: 9 }),
  },
  'tasks go out without asking their pools': {
    caught: /^G4: .* exceed the (pool|rate)/,
    ...withTasks(() => ({ pools: undefined })),
  },
  'a backfill runs again what has succeeded': {
    caught: /^G5: /,
    ...asking('backfill', { rerun: true }),
  },
  'a job is started under a key that was never stored': {
    caught: /^G6: the job of .* is orphaned/,
    call: (request) => ({ ...request, job: request.job && `${request.job}-other` }),
  },
  'alerts are accepted and never sent': {
    caught: /G7: .* alert is not delivered/,
    ...withPort('alerts', () => ({ publish: async () => undefined })),
  },
  'deadlines are not watched': {
    caught: /G7: .* is not reported as missed/,
    ...withOptions({ deadline: undefined }),
  },
  'a task gets a retry too many': {
    caught: /^G8: .* (did not get its retries|ended otherwise than the model)/,
    ...withTasks(({ kind, retries }) => kind !== 'wait' && { retries: retries + 1 }),
  },
  'a message loses its release, so its task takes the newest': {
    caught: /^G9: .* runs another release/,
    engine: withoutReleases,
  },
  'a teardown is an ordinary task': {
    caught: /^G11: .* began, and its teardown/,
    ...withTasks(({ teardown }) => teardown && { teardown: undefined, rule: 'all_success' }),
  },
  ...plantedInItems,
  ...plantedInDatasets,
};
