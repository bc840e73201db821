/** Finds waits for other DAGs that can never end, as each stands behind the next. */
import { itemAt } from '../../core/base/item-at.ts';
import { writersByDataset } from '../../core/graph/datasets.ts';
import { idsOfTask } from '../../core/graph/renames.ts';
import { judge, renumbered, type ParentState, type Verdict } from '../../core/graph/rules.ts';
import { awaitedDagOf, awaitedReads, type DagSpec, type TaskSpec } from '../../core/graph/spec.ts';
import { eraOf, intervalAt } from '../../core/time/timeline.ts';

export interface TaskInDag {
  dag: DagSpec;
  task: TaskSpec;
}

type Dags = ReadonlyMap<string, DagSpec>;
/** A wait that is taken to end by itself. */
type IsFree = (wait: TaskInDag) => boolean;

const SEARCH = { from: Date.UTC(2024, 0, 1), steps: 1_000 };

/** Each cycle lists its waits, in order. */
export function waitCycles(declared: Dags): TaskInDag[][] {
  const dags = withReadsAsWaits(declared);
  const isWatched = new Set([...dags.values()].flatMap(({ tasks }) => tasks.map(awaitedDag)));
  const isStarted = new Set(
    [...dags.values()].flatMap(({ tasks }) => tasks.map(({ triggers }) => triggers?.dag)),
  );
  const inner = new Map(
    [...dags].filter(
      ([id, { schedule, once }]) => (schedule ?? once ?? isStarted.has(id)) && isWatched.has(id),
    ),
  );
  const freed = new Set<TaskSpec>();
  const found: TaskInDag[][] = [];
  for (;;) {
    const cycles = cyclesAmong(inner, ({ task }) => freed.has(task));
    if (cycles.length === 0) return found;
    for (const waits of cycles) {
      const next = (at: number): DagSpec => itemAt(waits, (at + 1) % waits.length).dag;
      const offsetOf = ({ task }: TaskInDag): number => awaitedDagOf(task)?.offset ?? 0;
      const shift = waits.reduce((sum, wait) => sum + offsetOf(wait), 0);
      // Runs that look ahead, or that pair by date, meet whenever their intervals end.
      const meet = shift > 0 || waits.some(({ task }) => awaitedDagOf(task)?.match === 'date');
      const apart =
        shift < 0
          ? waits.find((wait) => offsetOf(wait) < 0)
          : waits.find(({ dag }, at) => !meet && !tickTogether([dag, next(at)]));
      // Two waits that branches may skip need never be active together.
      const certain = waits.filter(isBelowBranch).length < 2;
      if (!apart && certain && (meet || tickTogether(waits.map(({ dag }) => dag)))) found.push(waits);
      freed.add((apart ?? itemAt(waits, 0)).task);
    }
  }
}

/** Puts a wait for each of its writers before every task that reads. Each has the reader's id, and the first has its rule. */
function withReadsAsWaits(dags: Dags): Dags {
  const writers = writersByDataset(dags.values());
  function expanded(dag: DagSpec): DagSpec {
    const tasks: TaskSpec[] = [];
    const placed: number[] = [];
    const place = (parent: number): number => itemAt(placed, parent);
    for (const task of dag.tasks) {
      let start = { after: task.after.map(place), rule: renumbered(task.rule, place) };
      for (const read of awaitedReads(task)) {
        for (const writer of writers.get(read.dataset) ?? []) {
          const awaits = { ...read, dag: writer.dag.id, task: writer.task.id };
          start = {
            after: [tasks.push({ ...task, ...start, kind: 'wait', shadow: false, awaits }) - 1],
            rule: 'all_success',
          };
        }
      }
      // A DAG that waits for itself with no offset has a mistake of its own.
      const { dag: awaited, offset = 0 } = awaitedDagOf(task) ?? {};
      const awaits = awaited === dag.id && offset >= 0 ? undefined : task.awaits;
      placed.push(tasks.push({ ...task, ...start, awaits }) - 1);
    }
    return { ...dag, tasks };
  }
  const isPlain = ({ tasks }: DagSpec): boolean => !tasks.some((task) => task.reads ?? awaitedDagOf(task));
  return new Map([...dags].map(([id, dag]) => [id, isPlain(dag) ? dag : expanded(dag)]));
}

function awaitedDag(task: TaskSpec): string | undefined {
  return task.triggers?.wait ? task.triggers.dag : awaitedDagOf(task)?.dag;
}

function isBelowBranch({ dag, task }: TaskInDag): boolean {
  const above = new Set(task.after);
  for (const at of above) for (const parent of itemAt(dag.tasks, at).after) above.add(parent);
  return [...above].some((at) => itemAt(dag.tasks, at).kind === 'branch');
}

/** A run waits only for intervals that end no later than its own. So runs can wait in a ring only if theirs end together. */
function tickTogether(all: readonly DagSpec[]): boolean {
  // A DAG with no schedule runs when the one that triggers it does, and one that runs once is the same run to all.
  const timelines = all.flatMap(({ schedule, timezone }) => (schedule ? [[eraOf(schedule, timezone)]] : []));
  if (timelines.length === 0) return true;
  let from = SEARCH.from;
  for (let step = 0; step < SEARCH.steps; step++) {
    const ticks = timelines.map((timeline) => intervalAt(timeline, from - 1).end);
    from = Math.max(...ticks);
    if (from === Math.min(...ticks)) return true;
  }
  return false;
}

/** Plays one run of each DAG, in which every task that starts succeeds, and follows what is left unfinished. */
function cyclesAmong(dags: Dags, isFree: IsFree): TaskInDag[][] {
  const verdicts = new Map<TaskSpec, Verdict>();
  const ended = new Set<TaskSpec>();
  const waitersOf = new Map([...dags.values()].map((dag) => [dag, new Set<DagSpec>()]));

  /** As dependents see it. A shadow stands for its rule's verdict, whether or not it has ended. */
  function seen(task: TaskSpec): ParentState {
    const verdict = verdicts.get(task) ?? 'wait';
    if (verdict === 'wait' || !(task.shadow || ended.has(task))) return 'unfinished';
    return verdict === 'run' ? 'success' : verdict;
  }

  function blockerOf({ dag, task }: TaskInDag): TaskInDag | undefined {
    const open = task.after
      .map((at) => itemAt(dag.tasks, at))
      .filter((parent) => seen(parent) === 'unfinished');
    const branch = open.find(({ kind }) => kind === 'branch');
    const verdict = branch ? 'wait' : judge(task.rule, task.after, (at) => seen(itemAt(dag.tasks, at)));
    verdicts.set(task, verdict);
    if (verdict === 'wait') return { dag, task: branch ?? itemAt(open, 0) };
    const other = dags.get(awaitedDag(task) ?? '');
    if (verdict !== 'run' || !other || isFree({ dag, task })) return undefined;
    waitersOf.get(other)?.add(dag);
    const wanted = awaitedDagOf(task)?.task;
    const blocker = other.tasks.find(
      (one) => !ended.has(one) && (wanted ? idsOfTask(one).includes(wanted) : !one.shadow),
    );
    return blocker && { dag: other, task: blocker };
  }

  const pending = new Set(dags.values());
  for (const dag of pending) {
    pending.delete(dag);
    const before = ended.size;
    for (const task of dag.tasks) if (!ended.has(task) && !blockerOf({ dag, task })) ended.add(task);
    if (ended.size > before) for (const waiter of waitersOf.get(dag) ?? []) pending.add(waiter);
  }

  const visited = new Set<TaskSpec>();
  return [...dags.values()].flatMap((dag) =>
    dag.tasks.flatMap((task) => {
      const path: TaskInDag[] = [];
      let place: TaskInDag | undefined = { dag, task };
      for (; place && !ended.has(place.task) && !visited.has(place.task); place = blockerOf(place)) {
        visited.add(place.task);
        path.push(place);
      }
      const start = path.findIndex((one) => one.task === place?.task);
      return start < 0 ? [] : [path.slice(start).filter((one) => verdicts.get(one.task) === 'run')];
    }),
  );
}
