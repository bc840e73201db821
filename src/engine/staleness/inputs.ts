/** The versions that a task's inputs outside its run have now, and whether one has moved on since its result was made. */
import { isSameJson } from '../../core/base/json.ts';
import { indexNamed, taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn, idsOfTask } from '../../core/graph/renames.ts';
import { awaitedReads, dagsBehind, type Read, type TaskSpec } from '../../core/graph/spec.ts';
import type { Seen, VersionRanges } from '../../core/run/basis.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { versionOf, wholeVersionOf } from '../../core/run/versions.ts';
import { rangesOf, versionIn } from '../../core/staleness/ranges.ts';
import { runName } from '../../core/time/names.ts';
import { intervalBefore, keyAt, type Interval } from '../../core/time/timeline.ts';
import { coveredDates, eachDate, timeOfRun, type RunTime } from '../../core/waits/coverage.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { coveredTargets, sourcesOf, type Source } from '../reads/sources.ts';
import type { History, KnownRun } from './history.ts';

/** What has changed: a task or a whole run, or a date of an external dataset. */
export type Because =
  { dag: string; run: string; name: string; task?: string } | { dataset: string; date: string };

interface Partition {
  id: string;
  version: number;
  /** It has had more than one result, or has been touched. */
  isRevised: boolean;
  because: () => Because;
}

interface Input {
  /** Its name in a `Seen`, and any that it had before a rename. */
  keys: string[];
  dataset?: string;
  partitions: Partition[];
}

/** No id holds either mark. */
const keyOfDataset = (dataset: string): string => `@${dataset}`;
const KEY_OF_PAST = '@';

/** A run that was made again after it expired counts on from above every version that it had before. */
function partitionOf(id: string, known: KnownRun | undefined, named: string | undefined): Partition {
  const task = named === undefined || !known ? undefined : indexNamed(known.graph, named);
  const own = !known
    ? 0
    : named === undefined
      ? wholeVersionOf(known.run)
      : versionOf(known.run, task ?? -1, phaseAt(known.run, task ?? -1));
  function because(): Because {
    const revised = known?.run.revisions?.versions.findLastIndex((version) => version > 1);
    const name = known ? runName(known.run, known.graph.spec) : id;
    return {
      dag: known?.run.dag ?? '',
      run: id,
      name,
      task: known?.graph.spec.tasks[task ?? revised ?? -1]?.id,
    };
  }
  return { id, version: own && own + (known?.run.generation ?? 0), isRevised: own > 1, because };
}

async function inputFrom(history: History, own: RunTime, source: Source): Promise<Input> {
  const { dag, task, dataset } = source;
  const ids = [...coveredTargets(own, source)].reverse().map(({ run }) => run);
  const runs = await history.runs(dag, ids);
  const spec = task === undefined ? undefined : dag.graph.spec.tasks[indexNamed(dag.graph, task) ?? -1];
  const keys = (spec ? idsOfTask(spec) : [task ?? '']).map((id) => `${dag.state.id}/${id}`);
  return { keys, dataset, partitions: ids.map((id, at) => partitionOf(id, runs[at], task)) };
}

async function inputFromOutside(history: History, own: RunTime, read: Read): Promise<Input> {
  const { dataset } = read;
  const touches = await history.touches(dataset);
  const partitions = [...eachDate(coveredDates(own, read))].map((date) => {
    const version = versionIn(touches, date) ?? 0;
    return { id: date, version, isRevised: version > 0, because: () => ({ dataset, date }) };
  });
  return { keys: [keyOfDataset(dataset)], partitions };
}

/** The previous interval and, as `dependsOnPast` looks past skips, those before it up to the task's latest real result. */
async function inputFromPast(history: History, dag: KnownDag, from: Interval, id: string): Promise<Input> {
  const partitions: Partition[] = [];
  for (let interval = from; ;) {
    interval = intervalBefore(dag.state.timeline, interval);
    const [known] = await history.runs(dag, [keyAt(interval.start)]);
    partitions.unshift(partitionOf(keyAt(interval.start), known, id));
    if (!known || !hasSkipped(known, indexNamed(known.graph, id) ?? -1))
      return { keys: [KEY_OF_PAST], partitions };
  }
}

export function hasSkipped({ run }: KnownRun, task: number): boolean {
  return run.status.state === 'skipped' || stateOf(phaseAt(run, task)) === 'skipped';
}

/** Gives the inputs of each task of one run. Tasks that read the same share the work. */
export function inputReader(
  history: History,
  run: Pick<Run, 'dag' | 'interval' | 'createdAt'>,
  graph: Graph,
): (task: number) => Promise<Input[]> {
  const own = timeOfRun(run, graph.spec);
  const known = new Map<string, Promise<Input[]>>();
  async function read(spec: TaskSpec): Promise<Input[]> {
    const sources = await sourcesOf(history, spec);
    return Promise.all([
      ...sources.map((source) => inputFrom(history, own, source)),
      ...awaitedReads(spec).map((one) => inputFromOutside(history, own, one)),
    ]);
  }
  return async (task) => {
    const spec = taskAt(graph, task);
    const key = JSON.stringify([spec.reads, dagsBehind(spec)]);
    const reading = known.get(key) ?? read(spec);
    known.set(key, reading);
    const inputs = await reading;
    const dag = spec.dependsOnPast && (await history.dag(run.dag));
    const past =
      dag && run.interval
        ? [await inputFromPast(history, dag, run.interval, idIn(dag.graph, spec.id, graph))]
        : [];
    return [...inputs, ...past];
  };
}

/**
 * A renamed source is noted under each of its ids, as a rollback knows only the former ones. If `madeFrom` says the same
 * under any of them, it is returned, so that a rename alone is no change.
 */
export function seenOf(inputs: readonly Input[], madeFrom?: Seen): Seen {
  const bySource = new Map<string, Partition[]>();
  for (const { keys, partitions } of inputs)
    for (const key of keys) bySource.set(key, (bySource.get(key) ?? []).concat(partitions));
  const seen: Seen = Object.fromEntries(
    [...bySource].map(([key, partitions]) => [
      key,
      rangesOf(partitions.sort((a, b) => (a.id < b.id ? -1 : 1))),
    ]),
  );
  const isSame =
    madeFrom && inputs.every((input) => isSameJson(rangesIn(seen, input), rangesIn(madeFrom, input)));
  return isSame ? madeFrom : seen;
}

function rangesIn(seen: Seen, { keys }: Input): VersionRanges | undefined {
  return keys.map((key) => seen[key]).find((one) => one !== undefined);
}

/**
 * The first input with a higher version than the result was made from. One that has expired has not changed. Where that
 * version is not known, as for history from before versions, only an input that has run again counts.
 */
export function movedInput(inputs: readonly Input[], madeFrom: Seen = {}): Because | undefined {
  for (const input of inputs) {
    const { dataset, partitions } = input;
    const ranges = rangesIn(madeFrom, input);
    // The task read this dataset before it had this writer.
    const hadNone = !ranges && dataset !== undefined && keyOfDataset(dataset) in madeFrom;
    const moved = partitions.find(({ id, version, isRevised }) => {
      const seen = hadNone ? 0 : ranges && versionIn(ranges, id);
      return seen === undefined ? isRevised : version > seen;
    });
    if (moved) return moved.because();
  }
  return undefined;
}
