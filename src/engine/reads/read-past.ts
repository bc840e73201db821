import { taskAt, type Graph } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import type { Draft } from '../../core/run/draft.ts';
import { askingPast, verdictOfPast, type PastBlocker } from '../../core/run/past.ts';
import type { Phase } from '../../core/run/phase.ts';
import { isBlocked, isIdle, phaseAt, type Run } from '../../core/run/run.ts';
import { mayHaveExpired } from '../../core/schedule/retention.ts';
import { intervalAt, keyAt } from '../../core/time/timeline.ts';
import type { Reader } from '../context/engine.ts';
import { dagRecords } from '../records/dags.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { readReplacers } from './replacers.ts';

/** The tasks that `dependsOnPast` holds back, each with what is in its way. It only reads. */
export async function readPast(
  reader: Reader,
  run: Draft['run'],
  graph: Graph,
  phaseOf: (task: number) => Phase,
): Promise<Map<number, PastBlocker>> {
  const { table, blobs } = reader;
  const held = new Map<number, PastBlocker>();
  let open = askingPast(graph, phaseOf);
  const state = run.interval && open.length > 0 ? (await dagRecords.read(table, run.dag))?.value : undefined;
  if (!run.interval || !state) return held;
  const replacerOf = await readReplacers(reader, state);
  const passed: string[] = [];
  let later = run;
  for await (const earlier of runsOf(table, run.dag, {
    to: keyAt(run.interval.start - 1),
    newestFirst: true,
    page: 1,
  })) {
    const { start = 0 } = later.interval ?? {};
    if (earlier.interval?.end !== start) {
      const expected =
        earlier.interval && !later.asked.withNoPast && graph.spec.schedule?.catchup !== 'latest';
      if (!expected || mayHaveExpired(state, { end: start })) break;
      const id = keyAt(intervalAt(state.timeline, start - 1).start);
      for (const task of open) held.set(task, { id, passed });
      break;
    }
    const own = await loadGraph(blobs, earlier.spec);
    const skipped: number[] = [];
    for (const task of open) {
      const id = idIn(own, taskAt(graph, task).id, graph);
      const verdict = verdictOfPast(
        earlier,
        own,
        id,
        (run.asked.withNoPast ?? later.asked.withNoPast) === true,
      );
      const replacedBy = verdict === 'blocks' ? undefined : await replacerOf(earlier, own, id);
      if (verdict === 'blocks' || replacedBy)
        held.set(task, {
          id: earlier.id,
          earlier: { run: earlier, graph: own },
          replacedBy,
          passed: [...passed],
        });
      else if (verdict === 'skipped') skipped.push(task);
    }
    if ((open = skipped).length === 0) break;
    passed.push(earlier.id);
    later = earlier;
  }
  return held;
}

/** The same for a run as it is stored. */
export function readPastOf(reader: Reader, run: Run, graph: Graph): Promise<Map<number, PastBlocker>> {
  return readPast(reader, run, graph, (task) => phaseAt(run, task));
}

/** It waits only for an earlier interval, and nothing is working on that. */
export async function isBlockedForGood(reader: Reader, run: Run): Promise<boolean> {
  if (run.status.state === 'queued' || !isBlocked(run)) return false;
  const graph = await loadGraph(reader.blobs, run.spec);
  const blockers = [...(await readPastOf(reader, run, graph)).values()];
  return (
    blockers.length > 0 &&
    blockers.every(({ earlier, replacedBy }) => !replacedBy && (!earlier || isIdle(earlier.run)))
  );
}
