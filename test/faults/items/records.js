/** What runs with mapped tasks add to the usual views, and the views of slices. Only this file knows those fields. */
import { phaseAt } from '../product.js';
import { createRecords, taskIn } from '../reader/records.js';
import { closed, rawOf } from '../reader/strict.js';
import { PHASES, reading } from '../reader/views.js';
import { firstIdOf } from '../renames.js';
import { waysBeforeRequest } from './ways.js';

const readRun = reading('runRecords', (run) => run);
const readTask = reading('taskRecords', (task) => task);

function standing(run, active, index, plan, ids) {
  const [phase, state] = PHASES[phaseAt(rawOf(run), index)];
  const { fence, continues } = active.find(({ task }) => task === index) ?? {};
  const chosen = plan.does === 'branch' ? run.choices[index]?.map((child) => ids[child]) : undefined;
  const activeTask = fence === undefined ? undefined : { __proto__: closed, fence, continues };
  return { __proto__: closed, id: plan.id, plan, phase, state, fence, continues, activeTask, chosen };
}

export function createItemRecords(clock) {
  const others = createRecords(clock);
  const [graphs, runs, slices, outputs, claims, jobs, blobs] = Array.from({ length: 7 }, () => new Map());
  const valueOf = (payload) => payload && JSON.parse(payload.json ?? blobs.get(payload.blob));

  function noteRun(write) {
    const { row, before, after } = write;
    const { maps = {} } = readRun(row);
    const mapOf = ({ key, list, walk }) => ({
      __proto__: closed,
      key,
      list: valueOf(list && rawOf(list.payload)),
      since: list?.since,
      walk: walk?.version,
    });
    after.version = row.version;
    after.maps = new Map(Object.keys(rawOf(maps) ?? {}).map((map) => [firstIdOf(map), mapOf(maps[map])]));
    runs.set(after.id, [...(runs.get(after.id) ?? []), after]);
    if (before && after.awaitsStep) write.found = waysBeforeRequest(others, before);
  }

  /** A slice's graph has stand-ins first, and then the tasks of each item in turn. */
  function sliceOf(run, { due }) {
    const [hash, map] = run.spec.split(':');
    const { plan, ids, graph } = graphs.get(hash);
    const own = ids.filter((_, task) => graph.spec.tasks[task].map === map);
    const standIns = run.phases.length - own.length * plan.sliceSize;
    const names = Array.from(run.phases, (_, task) => own[(task - standIns) % own.length]);
    const { first, count, since, report } = run.slice;
    const { active } = run;
    const tasksOf = (at) =>
      own.map((id, task) =>
        standing(run, active, standIns + at * own.length + task, taskIn(plan, id), names),
      );
    const [owner, key] = run.id.split(':');
    const items = Array.from({ length: count }, (_, at) => ({ index: first + at, tasks: tasksOf(at) }));
    return {
      __proto__: closed,
      dag: run.dag,
      id: run.id,
      owner,
      key,
      map: firstIdOf(map),
      plan,
      due,
      since,
      walk: report.walk,
      request: run.request.id,
      stopping: run.revocations.length,
      items,
      tasks: items.flatMap(({ tasks }) => tasks),
    };
  }

  function noteSlice(write) {
    const after = sliceOf(readRun(write.row), write.row);
    const before = slices.get(after.id);
    slices.set(after.id, after);
    const earlier = before?.since === after.since ? before.items : [];
    const tasks = after.items.flatMap((item, at) =>
      item.tasks.map((one) => [one, taskIn(earlier[at], one.id)]),
    );
    Object.assign(write, { before, after, tasks });
  }

  function noteTask({ row, ref, after: { owner, job }, process }) {
    if (job) jobs.set(job, ref);
    const slice = slices.get(ref.run);
    const [task, at] = ref.task.split('#');
    if (owner === process.name)
      claims.set(`${owner} ${slice?.owner ?? ref.run} ${task} ${slice?.items[at]?.index}`, ref);
    if (!slice) outputs.set(`${ref.run} ${task}`, rawOf(readTask(row).output));
  }

  const notes = { run: noteRun, slice: noteSlice, task: noteTask };
  return {
    ...others,
    blobs,
    notePlan(plan, graph) {
      others.notePlan(plan, graph);
      if (!graphs.has(graph.hash))
        graphs.set(graph.hash, { plan, graph, ids: graph.spec.tasks.map(({ id }) => firstIdOf(id)) });
    },
    note(row, process) {
      const write = others.note(row, process);
      notes[write.kind]?.(write);
      return write;
    },
    forget(row) {
      const deletion = others.forget(row);
      if (deletion.kind === 'run') runs.delete(deletion.before.id);
      if (deletion.kind === 'slice') slices.delete(deletion.ref.run);
      return deletion;
    },
    /** Every version of a run, oldest first. */
    historyOf: (id) => runs.get(id) ?? [],
    mappedRuns: () => others.runs('a'),
    slices: () => [...slices.values()],
    allRuns: () => [...others.allRuns(), ...slices.values()],
    outputOf: (run, task) => valueOf(outputs.get(`${run} ${task}`)),
    /** The task's record that a call is about. For an item, that is in its slice. */
    refOfCall: ({ job, run, task, item }, { name }) =>
      job ? jobs.get(job) : claims.get(`${name} ${run} ${task} ${item?.index}`),
  };
}
