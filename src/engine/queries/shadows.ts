import { findTask, taskAt } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { phaseAt } from '../../core/run/run.ts';
import { runName } from '../../core/time/names.ts';
import type { ShadowView } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { runsOf } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { pageOf, type Page, type Paging } from '../store/page.ts';

/** How far back a streak is counted. */
const RUNS_READ = 1_000;

/** A run in which a shadow did not get to a result of its own neither adds to its streak nor ends it. */
export async function viewShadows(
  { table, blobs }: Reader,
  { state, graph }: KnownDag,
  { cursor, limit }: Paging,
): Promise<Page<ShadowView>> {
  const from = cursor === undefined ? 0 : findTask(graph, cursor);
  const page = await pageOf(
    graph.shadows.filter((index) => index >= from),
    limit,
    (index) => taskAt(graph, index).id,
  );
  const views = page.items.map((index): ShadowView => {
    const { id, verifies = false } = taskAt(graph, index);
    return { dag: state.id, task: id, verifies, streak: 0, since: null, lastFailure: null };
  });
  const counting = new Set(views);
  let read = 0;
  for await (const run of runsOf(table, state.id, { newestFirst: true })) {
    if (counting.size === 0 || read++ >= RUNS_READ) break;
    const own = await loadGraph(blobs, run.spec);
    const phaseOf = (view: ShadowView): string =>
      phaseAt(run, own.indexOf.get(idIn(own, view.task, graph)) ?? -1);
    const judged = [...counting].filter((view) =>
      ['succeeded', 'failed', 'markedFailed'].includes(phaseOf(view)),
    );
    const ids = judged.map(({ task }) => ({ id: idIn(own, task, graph) }));
    const records = await readTasks(table, run, ids);
    for (const [at, view] of judged.entries()) {
      const outcome = records[at]?.tries.at(-1)?.outcome;
      if (phaseOf(view) !== 'succeeded') {
        const reason =
          phaseOf(view) === 'failed' && outcome && 'reason' in outcome ? outcome.reason : 'Marked failed.';
        view.lastFailure = { run: run.id, name: runName(run, own.spec), date: run.date, reason };
        counting.delete(view);
      } else if (outcome?.kind === 'succeeded' && outcome.verified) {
        view.streak++;
        view.since = run.date;
      }
    }
  }
  return { items: views, next: page.next };
}
