/** The table as the checkers see it: current, free of faults, and in their own words. */
import { waysToFind } from '../request-model.js';
import { closed } from './strict.js';
import { graphHashOf, identify, taskIdsOf, untouchedTask } from './views.js';

export const nameOf = ({ dag, run, task }) => `${dag}/${run}/${task}`;
export const taskIn = (run, id) => run?.tasks.find((task) => task.id === id);
export const holdsRoom = (task) => ['dispatched', 'remote', 'awaitingRateLimit'].includes(task?.phase);

export function createRecords(clock) {
  const graphs = new Map();
  const deployed = (hash) => graphs.get(hash);
  /** For each kind, its records by key. */
  const kinds = { run: new Map(), task: new Map(), dag: new Map(), backfill: new Map() };
  Object.assign(kinds, { workers: new Map(), heartbeat: new Map() });
  const all = (kind) => [...kinds[kind].values()];
  const runsInOrder = new Map();
  const requests = new Map();
  /** For each view: when it was written, and the one `before` it. */
  const history = new Map();
  /** The tasks that their runs have lost. One that comes back under another id begins a new record. */
  const dropped = new Set();
  const storedAs = new Map();
  const keyOf = ({ partition, sort }, ref) => (ref ? nameOf(ref) : `${partition} ${sort}`);

  const records = {
    /** Returns the write as checkers are told of it. */
    note(row, process) {
      const { kind, read, ref } = identify(row);
      const key = keyOf(row, ref);
      const isInRun = kind === 'task' && dropped.has(key) && taskIn(records.run(ref.dag, ref.run), ref.task);
      if (isInRun && dropped.delete(key) && storedAs.get(key) !== row.sort) kinds.task.delete(key);
      if (kind === 'task') storedAs.set(key, row.sort);
      const [before, after] = [kinds[kind]?.get(key), read ? read(row, deployed) : row.sort];
      for (const { id } of kind === 'run' && before?.plan !== after.plan ? (before?.tasks ?? []) : [])
        if (!taskIn(after, id)) dropped.add(nameOf({ dag: after.dag, run: after.id, task: id }));
      kinds[kind]?.set(key, after);
      if (read) history.set(after, { at: clock.now(), before });
      for (const turn of kind === 'dag' ? after.storedRequests : [])
        if (!records.storedRequest(after.id, turn)) requests.set(`${after.id} ${turn}`, process.request);
      if (kind === 'run') runsInOrder.delete(after.dag);
      return {
        __proto__: closed,
        kind,
        key,
        ref,
        row,
        before,
        after,
        at: clock.now(),
        due: row.due,
        process,
        role: process.role,
        /** See `checkers/requests.js`. */
        request: undefined,
        found: undefined,
        /** For a run: each task as it now stands, and as it was, if the run had it. */
        tasks: kind === 'run' ? after.tasks.map((task) => [task, taskIn(before, task.id)]) : undefined,
      };
    },
    /** Returns the deletion as checkers are told of it. */
    forget(row) {
      const { kind, ref } = identify(row);
      const key = keyOf(row, ref);
      const before = kinds[kind]?.get(key);
      // Tasks are forgotten with their run, as a new run may have its id by the time that their records go.
      if (kind !== 'task') kinds[kind]?.delete(key);
      if (kind === 'run') {
        runsInOrder.delete(before.dag);
        for (const name of kinds.task.keys())
          if (name.startsWith(`${before.dag}/${before.id}/`)) kinds.task.delete(name);
      }
      return { __proto__: closed, kind, ref, before, row };
    },
    notePlan: (plan, graph) =>
      graphs.has(graph.hash) || graphs.set(graph.hash, { plan, graph, ids: taskIdsOf(graph) }),
    /** The plan of a DAG as `readDag` gave it. */
    planOf: (known) => deployed(graphHashOf(known)).plan,
    /** What a person asked for, by the turn under which it was stored. From then on, any process may carry it out. */
    storedRequest: (dag, turn) => requests.get(`${dag} ${turn}`),
    backfills: () => all('backfill'),
    workers: () => all('workers')[0] ?? [],
    heartbeats: () => all('heartbeat'),
    dags: () => all('dag'),
    dag: (id) => all('dag').find((dag) => dag.id === id),
    runs(dag) {
      if (!runsInOrder.has(dag)) {
        const runs = all('run').filter((run) => run.dag === dag);
        runsInOrder.set(
          dag,
          runs.sort((a, b) => (a.id < b.id ? -1 : 1)),
        );
      }
      return runsInOrder.get(dag);
    },
    run: (dag, id) => records.runs(dag).find((run) => run.id === id),
    allRuns: () => records.dags().flatMap(({ id }) => records.runs(id)),
    task: (ref) => kinds.task.get(nameOf(ref)) ?? untouchedTask,
    /** All that a reader can have seen of a record since a time, newest first. Undefined stands for its absence. */
    versionsOf(latest, since) {
      const versions = [latest];
      for (let past; (past = history.get(versions.at(-1)))?.at >= since;) versions.push(past.before);
      return versions;
    },
    /** The ways in which a request that began at a time may find a run, with the results that its tasks have recorded. */
    waysToFind: (run, since) =>
      waysToFind(run, ({ id, phase, activeTask }) => {
        const versions = records.versionsOf(records.task({ dag: run.dag, run: run.id, task: id }), since);
        const outcomes = versions.map(
          (one) => one?.tries.find(({ fence }) => fence === activeTask.fence)?.outcome,
        );
        const outcome = outcomes.find((one) => one && one !== 'revoked');
        return outcome && { outcome, sure: phase === 'dispatched' && outcomes.at(-1) === outcome };
      }),
  };
  return records;
}
