/** How the runs stand that a wait or a read needs. */
import type { Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { describeReplacer, type Replacer } from '../../core/run/past.ts';
import type { Run } from '../../core/run/run.ts';
import { mayHaveExpired } from '../../core/schedule/retention.ts';
import { describeInterval, intervalName } from '../../core/time/names.ts';
import { awaitedState, whyUnmet } from '../../core/waits/awaited.ts';
import { readRuns } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import type { Lookup } from './lookup.ts';
import { readReplacers } from './replacers.ts';
import type { Target } from './select-runs.ts';
import { awaitedTargets, type Source } from './sources.ts';

const READ_AT_ONCE = 100;

/** One of the other DAG's runs that a wait needs. */
export interface AwaitedRun {
  target: Target;
  run?: Run;
  state?: string;
  /** Why it is not good enough. */
  short?: string;
  replacedBy?: Replacer;
}

/** The latest comes first: it is the likeliest to block, and watching it saves a wake-up for each of the others. */
export async function* awaitedRuns(
  lookup: Lookup,
  run: Run,
  own: Graph,
  source: Source,
): AsyncGenerator<AwaitedRun> {
  const { reader } = lookup;
  const { dag: other, task: named } = source;
  const { state } = other;
  const replacerOf = await readReplacers(reader, state);
  for await (const some of inBatches(awaitedTargets(lookup, run, own, source))) {
    const ids = some.map((target) => target.run);
    const runs = await readRuns(reader.table, state.id, ids);
    for (const [at, target] of some.entries()) {
      const isOwn = state.id === run.dag && target.run === run.id;
      const theirs = isOwn ? run : runs[at];
      if (!theirs) {
        const expired =
          target.interval && mayHaveExpired(state, target.interval)
            ? ', or one that has expired. Mark or backfill it there'
            : '';
        yield { target, short: `has no run${expired}` };
        continue;
      }
      const graph = isOwn ? own : await loadGraph(reader.blobs, theirs.spec);
      const task = named && idIn(graph, named, other.graph);
      const short = whyUnmet(theirs, graph, task);
      // A backfill waits for a run to end, so the run cannot wait for the backfill.
      const replacedBy = short !== undefined || isOwn ? undefined : await replacerOf(theirs, graph, task);
      yield {
        target,
        run: theirs,
        state: awaitedState(theirs, graph, task),
        replacedBy,
        short: replacedBy ? describeReplacer(replacedBy) : short,
      };
    }
  }
}

async function* inBatches(targets: AsyncIterable<Target>): AsyncGenerator<Target[]> {
  const batch: Target[] = [];
  for await (const target of targets) if (batch.push(target) === READ_AT_ONCE) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

export function describeAwaited(
  { dag: { state, graph }, task, dataset }: Source,
  { target: { interval }, short = '' }: AwaitedRun,
): string {
  const which = interval
    ? `for ${describeInterval(interval, intervalName(interval, graph.spec.datedBy))}`
    : 'runs once and';
  const lead = dataset === undefined ? 'It waits' : `It reads ${dataset}, and waits`;
  return `${lead} for ${nameOfAwaited(state.id, task)}, which ${which} ${short}.`;
}

export function nameOfAwaited(dag: string, task: string | undefined): string {
  return task === undefined ? dag : `${task} in ${dag}`;
}
