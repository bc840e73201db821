/** What a clear, a mark or a cancel does to each run, and what a page of one would touch. */

import pMap from 'p-map';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { withItem } from '../../core/items/names.ts';
import { phaseOf, releaseIn, type Draft } from '../../core/run/draft.ts';
import { cancelTasks, clearTasks, markStates, markTasks, onlyFailed } from '../../core/run/requests.ts';
import { blankRun, type Request, type Run } from '../../core/run/run.ts';
import { settle } from '../../core/run/settle.ts';
import { isAheadOf, type RangeRequest } from '../../core/schedule/range-request.ts';
import type { RunLabel } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import { runRecords } from '../records/runs.ts';
import type { Stored } from '../store/store.ts';
import { loadCode, type KnownDag } from './known-dag.ts';
import { labelOf } from './labels.ts';
import { readDraft, type DraftOptions } from './read-draft.ts';
import { selectionOf } from './replacers.ts';
import { selectItems } from './select-items.ts';
import { targetsBetween, type Target } from './select-runs.ts';
import { selectTasks, type Selected } from './select-tasks.ts';

const READ_AT_ONCE = 100;

/** A page ends once it has this many runs or task instances, so that it is done within an HTTP request. */
const PAGE_OF_REQUEST = { runs: 200, taskInstances: 100_000 };

export interface Touched {
  target: Target;
  label: RunLabel;
  tasks: string[];
  /** Those of them that a mark lets run. */
  freed: string[];
  /** What the tasks that it opens will run. */
  releases: string[];
}

type Touch = Omit<Touched, 'target' | 'label'>;

type PageRequest = Pick<RangeRequest, 'id' | 'at' | 'action' | 'selection' | 'code' | 'next' | 'last'> & {
  turn?: number;
};

/** What a request does to one run. */
interface Effect {
  request: Request;
  start(target: Target): DraftOptions;
  /** Changes the draft. The tasks that it touched are named as `load` or `load[3]`. */
  touch(draft: Draft): Promise<Touch>;
  /** What it has selected in each graph that it met. */
  selected: Map<Graph, Selected>;
  /** For each run that it met, why that has no such item as was asked for, if so. */
  lacksItem: (Error | undefined)[];
}

export async function effectOf(reader: Reader, dag: KnownDag, asked: PageRequest): Promise<Effect> {
  const { blobs, clock } = reader;
  const { id, at, action, turn = Infinity } = asked;
  const selection = await selectionOf(blobs, asked);
  const state = markStates.find((one) => action === `mark ${one}`);
  const request: Request = { id, at, origin: state ? 'mark' : 'clear' };
  const selected = new Map<Graph, Selected>();
  const lacksItem: Effect['lacksItem'] = [];
  const code = await loadCode(reader, dag, asked.code);
  const among = selection.among && new Set(selection.among);
  return {
    request,
    selected,
    lacksItem,
    start: ({ run, interval }) => ({
      ...(!selection.sameCode && { newest: dag.graph, code }),
      restarts: action === 'clear',
      blank: state && interval ? blankRun(dag.graph, run, interval, request) : undefined,
    }),
    async touch(draft) {
      const { graph } = draft;
      const found = selected.get(graph) ?? (await selectTasks(clock, graph, selection, dag.graph));
      selected.set(graph, found);
      const chosen = await selectItems(reader, draft, found, selection, dag.graph);
      lacksItem.push(chosen.mistake);
      const idOf = (task: number): string =>
        withItem({ task: taskAt(graph, task).id, item: chosen.itemsOf(task)?.item });
      const tasks = selection.failed
        ? onlyFailed(draft, chosen.tasks).filter((task) => among?.has(idOf(task)) ?? true)
        : chosen.tasks;
      const touched = state
        ? markTasks(draft, tasks, state, turn, chosen.itemsOf)
        : action === 'cancel'
          ? cancelTasks(draft)
          : clearTasks(draft, tasks, turn, chosen.itemsOf);
      const releaseFor = (task: number): string | undefined =>
        (chosen.itemsOf(task) && draft.code?.release) ?? releaseIn(draft, task) ?? code?.release;
      const opened = touched.filter((task) => phaseOf(draft, task) === 'pending');
      const marked = state && new Set(tasks);
      return {
        tasks: touched.length === 0 && action === 'clear' ? (draft.move?.dropped ?? []) : touched.map(idOf),
        freed: marked ? opened.filter((task) => !marked.has(task)).map(idOf) : [],
        releases: [...new Set(opened.flatMap((task) => releaseFor(task) ?? []))],
      };
    },
  };
}

export interface PagePreview {
  touched: Touched[];
  /** How many intervals it looked at, and the id of the one after them. */
  seen: number;
  next?: string;
  selected: Selected[];
  /** Some run has had this very request. */
  isRepeat: boolean;
  /** Set if an item was asked for that none of the runs has. */
  lacksItem?: Error;
}

/** What the next page of a request would touch, once earlier requests have had their turn. It changes nothing. */
export async function previewPage(reader: Reader, dag: KnownDag, asked: PageRequest): Promise<PagePreview> {
  const effect = await effectOf(reader, dag, asked);
  const earlier = (dag.state.requests ?? []).filter(({ turn }) => turn < (asked.turn ?? Infinity));
  const touched: Touched[] = [];
  let [seen, taskInstances] = [0, 0];
  let next: string | undefined;
  let isRepeat = false;
  for await (const [target, stored] of withRecords(
    reader,
    dag,
    targetsBetween(dag, asked.next, asked.last),
  )) {
    if (touched.length >= PAGE_OF_REQUEST.runs || taskInstances >= PAGE_OF_REQUEST.taskInstances) {
      next = target.run;
      break;
    }
    seen++;
    isRepeat ||= stored?.value.request.id === asked.id;
    const first = await pMap(
      earlier.filter((one) => isAheadOf(one, target.run, stored?.value)),
      (one) => effectOf(reader, dag, one),
    );
    const blank = [...first, effect].map((one) => one.start(target).blank).find((one) => one !== undefined);
    const draft = await readDraft(reader, stored, { ...effect.start(target), blank });
    for (const one of first) if (draft && (await one.touch(draft)).tasks.length > 0) settle(draft);
    const touch = draft && (await effect.touch(draft));
    if (!touch?.tasks.length || !draft) continue;
    touched.push({ ...touch, target, label: labelOf(draft.run, draft.graph) });
    taskInstances += touch.tasks.length;
  }
  const lacksItem = effect.lacksItem.every(Boolean) ? effect.lacksItem[0] : undefined;
  return { touched, seen, next, isRepeat, lacksItem, selected: [...effect.selected.values()] };
}

async function* withRecords(
  { table }: Reader,
  { state }: KnownDag,
  targets: Iterator<Target>,
): AsyncGenerator<[Target, Stored<Run> | undefined]> {
  for (;;) {
    const some: Target[] = [];
    for (let one; some.length < READ_AT_ONCE && !(one = targets.next()).done;) some.push(one.value);
    if (some.length === 0) return;
    const stored = await runRecords.readMany(
      table,
      some.map(({ run }) => ({ dag: state.id, run })),
    );
    for (const [index, target] of some.entries()) yield [target, stored[index]];
  }
}
