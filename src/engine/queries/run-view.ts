/** A run with its tasks and their outputs, as users see it. */
import { itemAt } from '../../core/base/item-at.ts';
import { limits } from '../../core/base/limits.ts';
import { findTask } from '../../core/graph/graph.ts';
import { countItems } from '../../core/items/result.ts';
import { mappingOf } from '../../core/run/mapping.ts';
import { isMarked, isUnfinished } from '../../core/run/phase.ts';
import { releaseOf } from '../../core/run/pins.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { reasonOf, type TaskRecord } from '../../core/task/task-record.ts';
import type { RunPage, RunView, TaskView } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import { isoOrNull } from '../reads/labels.ts';
import { itemReader } from '../reads/read-items.ts';
import { taskStateOf } from '../reads/task-state.ts';
import { sizeIfLarge, viewJson } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { staleInRun } from '../staleness/select-stale.ts';
import { pagesOf } from '../store/page.ts';
import { notesOfRun } from './notes.ts';
import { headOf } from './run-summary.ts';

/** With one last output of the largest size that is shown, and escaped twice, a page still fits Lambda's reply of 6 MB. */
const PAGE = { tasks: 1_000, characters: 300_000 };

/** A page of a run's tasks, parents first. An output of more than `shownBytes` gives only its size. */
export async function viewRunPage(
  reader: Reader,
  run: Run,
  cursor?: string,
  shownBytes: number = limits.shownOutputBytes,
): Promise<RunPage> {
  const { table, blobs } = reader;
  const graph = await loadGraph(blobs, run.spec);
  const from = cursor === undefined ? 0 : findTask(graph, cursor);
  const specs = graph.spec.tasks.slice(from, from + PAGE.tasks);
  const records = await readTasks(table, run, specs);
  const tasks: [string, TaskView][] = [];
  const itemsOf = itemReader(reader, run, graph);
  const stale = await staleInRun(reader, run, graph);
  let characters = 0;
  for (const [at, { id, shadow, doc, map }] of specs.entries()) {
    const record = itemAt(records, at);
    const view = taskView(run, from + at, record);
    const items = await itemsOf(from + at);
    if (items) view.items = countItems(items);
    if (phaseAt(run, from + at) === 'badList') view.reason = mappingOf(run, map)?.listMistake;
    const payload = view.state === 'success' ? record.output : undefined;
    const bytes = sizeIfLarge(payload) ?? 0;
    if (bytes > shownBytes) view.outputBytes = bytes;
    const output = await viewJson(blobs, bytes > shownBytes ? undefined : payload);
    if (output.value !== undefined) view.output = output.value;
    if (output.damage) view.reason = `${output.damage} Clear the task to make its output again.`;
    if (shadow) view.shadow = true;
    if (stale.has(id)) view.stale = stale.get(id)?.because;
    if (doc) view.doc = doc;
    tasks.push([id, view]);
    characters += output.characters + (view.reason?.length ?? 0) + (doc?.length ?? 0) + id.length;
    if (characters >= PAGE.characters) break;
  }
  const next = graph.spec.tasks[from + tasks.length]?.id;
  const notes = await notesOfRun(reader, run);
  return {
    ...headOf(run, graph),
    ...(notes && { notes }),
    tasks: Object.fromEntries(tasks),
    ...(next !== undefined && { next }),
  };
}

export function taskView(run: Run, task: number, record: TaskRecord): TaskView {
  const latest = record.tries.at(-1);
  const view: TaskView = {
    state: taskStateOf(run, task, record),
    tries: latest?.number ?? 0,
    startedAt: isoOrNull(latest?.startedAt),
    endedAt: isoOrNull(latest?.endedAt),
  };
  const release = (isUnfinished(phaseAt(run, task)) ? releaseOf(run, task) : undefined) ?? latest?.release;
  if (release) view.release = release;
  if (isMarked(phaseAt(run, task))) view.marked = true;
  const outcome = latest?.outcome;
  const hasOwnReason = ['failed', 'retrying', 'skippedItself', 'waiting', 'remote'].includes(
    phaseAt(run, task),
  );
  if (hasOwnReason && reasonOf(outcome)) view.reason = reasonOf(outcome);
  if (outcome?.kind === 'later') view.endedAt = null;
  if (['waitTimedOut', 'softFailed'].includes(phaseAt(run, task))) view.reason = 'It timed out.';
  if (phaseAt(run, task) === 'jobGivenUp') view.reason = 'Its remote job timed out, or could not be checked.';
  return view;
}

/** A run with all its tasks, from its pages. */
export async function wholeRun<Page extends { tasks: object; next?: string }>(
  read: (cursor?: string) => Promise<Page>,
): Promise<Page> {
  const pages: Page[] = [];
  for await (const page of pagesOf(read)) pages.push(page);
  return {
    ...itemAt(pages, pages.length - 1),
    tasks: Object.fromEntries(pages.flatMap(({ tasks }) => Object.entries(tasks))),
  };
}

/** With every output whole, so it is for no reply over HTTP. */
export function viewRun(reader: Reader, run: Run): Promise<RunView> {
  return wholeRun((cursor) => viewRunPage(reader, run, cursor, Infinity));
}
