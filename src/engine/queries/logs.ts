import { NotFoundError } from '../../core/base/errors.ts';
import { normalId } from '../../core/base/ids.ts';
import { countOf } from '../../core/base/words.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { withItem } from '../../core/items/names.ts';
import { isUnfinished, stateOf } from '../../core/run/phase.ts';
import { phaseAt, type Run, type TaskRef } from '../../core/run/run.ts';
import type { Try } from '../../core/task/task-record.ts';
import { runName } from '../../core/time/names.ts';
import type { LogPage } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import { findTries, readRunOfTask } from '../reads/find-tries.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf } from '../reads/labels.ts';
import { itemReader } from '../reads/read-items.ts';
import type { OneRun } from '../reads/select-runs.ts';
import { logChunkKey } from '../records/logs.ts';
import { loadGraph } from '../records/specs.ts';

const PAGE_CHARACTERS = 256 * 1024;

export interface LogQuery extends OneRun {
  task: string;
  /** Of a mapped task. Default: the first that failed, or else the first under way, or else the first that succeeded. */
  item?: number;
  /** Default: the latest. */
  try?: number;
  /** The `next` of the page before. */
  chunk?: number;
  /** Prefer a try that is yet to begin to one that has ended. */
  coming?: boolean;
}

export async function readLog(reader: Reader, dag: KnownDag, query: LogQuery): Promise<LogPage> {
  const [whole, { task }] = await readRunOfTask(reader, dag, query);
  const own = await loadGraph(reader.blobs, whole.spec);
  const item = query.item ?? (await mostTellingItem(reader, whole, own, task));
  const name = withItem({ task: normalId(query.task), item });
  // The record is read first: a try that has ended by then has saved all its chunks.
  const { run, graph, index, ref, record } = await findTries(reader, whole, own, { task, item });
  const latest = record.tries.at(-1);
  const tries = latest?.number ?? 0;
  const activeTask = run.active.find(({ task }) => task === index);
  const isCurrent =
    activeTask?.continues === true ||
    (phaseAt(run, index) === 'dispatched' && latest?.fence === activeTask?.fence);
  const awaited = isUnfinished(phaseAt(run, index)) && !isCurrent;
  const number = query.try ?? (query.coming && awaited ? tries + 1 : tries);
  const page = {
    ...labelOf(whole, own),
    task: normalId(query.task),
    ...(item !== undefined && { item }),
    try: number,
    tries,
    text: '',
    next: query.chunk ?? 0,
  };
  if (query.coming && number === tries + 1) return { ...page, status: awaited ? 'live' : 'ended' };
  if (number < 1 || number > tries) {
    const had =
      tries === 0
        ? 'has not run, so it has no log. Ask "millrace why"'
        : `has had ${countOf(tries, 'try', 'tries')}`;
    throw new NotFoundError(`In the run ${whole.id}, ${name} ${had}.`);
  }

  const tried = record.tries.find((one) => one.number === number);
  const resumes = tried?.outcome?.kind === 'lost' && graph.spec.tasks[index]?.waiting !== undefined;
  const goesOn = tried === latest && isCurrent && (activeTask?.continues === true || resumes);
  return {
    ...page,
    release: tried?.release,
    ...(await readTryLog(reader, { ref, number, own: tried, goesOn }, page.next)),
  };
}

/** A mapped task has no log of its own. For any other task this is undefined. */
async function mostTellingItem(
  reader: Reader,
  run: Run,
  graph: Graph,
  id: string,
): Promise<number | undefined> {
  const task = graph.indexOf.get(id);
  if (task === undefined || taskAt(graph, task).map === undefined) return undefined;
  const states = ((await itemReader(reader, run, graph)(task)) ?? []).map(stateOf);
  if (states.length === 0)
    throw new NotFoundError(
      `In the run ${runName(run, graph.spec)}, ${id} has no items, so it has no log. Ask "millrace why".`,
    );
  const telling = (['failed', 'retrying', 'queued', 'waiting', 'success'] as const).find((state) =>
    states.includes(state),
  );
  return telling ? states.indexOf(telling) : 0;
}

export type LogText = Pick<LogPage, 'text' | 'next' | 'status' | 'outcome'>;

/** `own` is absent for a try too old to be in its record. `goesOn`: it will be called again, whatever its outcome. */
export async function readTryLog(
  { blobs }: Reader,
  { ref, number, own, goesOn }: { ref: TaskRef; number: number; own?: Try; goesOn?: boolean },
  next: number,
): Promise<LogText> {
  let text = '';
  for (; text.length < PAGE_CHARACTERS; next++) {
    const chunk = await blobs.get(logChunkKey(ref, number, next));
    if (chunk === undefined) {
      const outcome = own?.outcome?.kind;
      if (own && (goesOn || !outcome || outcome === 'later')) return { text, next, status: 'live' };
      return { text: text + (own?.logEnd ?? ''), next, status: 'ended', outcome };
    }
    text += chunk;
  }
  return { text, next, status: 'more' };
}
