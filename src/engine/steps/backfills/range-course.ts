/** The course of a backfill over a range of one DAG's intervals. */
import type { Backfill } from '../../../core/backfills/backfill.ts';
import { listedTasks, whyOutdated, type StoredPlan } from '../../../core/backfills/plan.ts';
import { itemAt } from '../../../core/base/item-at.ts';
import { withNotes } from '../../../core/base/notes.ts';
import { isProduction, type Graph } from '../../../core/graph/graph.ts';
import { beginBackfill } from '../../../core/run/backfill-request.ts';
import { phaseOf } from '../../../core/run/draft.ts';
import { onGraph } from '../../../core/run/move.ts';
import { isDone, type Phase } from '../../../core/run/phase.ts';
import type { DagCode } from '../../../core/run/pins.ts';
import { blankRun, phaseAt, refOf, type Run } from '../../../core/run/run.ts';
import { intervalAt, keyAt } from '../../../core/time/timeline.ts';
import type { Engine } from '../../context/engine.ts';
import { loadCode, readDag, type KnownDag } from '../../reads/known-dag.ts';
import { graphToMoveTo } from '../../reads/read-draft.ts';
import { requestIdOf } from '../../records/backfills.ts';
import { loadGraph } from '../../records/specs.ts';
import { changeRun } from '../../runs/change-run.ts';
import type { Course } from './course.ts';

interface Followed {
  backfill: Backfill;
  plan: StoredPlan;
  dag: KnownDag;
  code: DagCode | undefined;
}

/** Each step asks for the id of every run under way, and there may be thousands. */
const idsByPlan = new WeakMap<StoredPlan, string[]>();

function runIdAt(plan: StoredPlan, position: number): string {
  let ids = idsByPlan.get(plan);
  if (!ids) idsByPlan.set(plan, (ids = []));
  return (ids[position] ??= keyAt(itemAt(plan.intervals, position)[0]));
}

export async function rangeCourse(engine: Engine, backfill: Backfill, plan: StoredPlan): Promise<Course> {
  const dag = await readDag(engine, backfill.dag);
  const followed = { backfill, plan, dag, code: await loadCode(engine, dag, backfill.code) };
  const { absent } = dag.state;
  return {
    obstacle: absent && `${backfill.dag} cannot run. ${absent}`,
    refAt: (position) => ({ dag: backfill.dag, run: runIdAt(plan, position) }),
    beginsInOrder: [dag, followed.code ?? dag].some(({ graph }) => graph.dependOnPast.length > 0),
    async review(position, run) {
      const reason = await whyNotBegin(engine, followed, position, run);
      return reason === undefined ? undefined : { position, kind: 'failed', reason };
    },
    begin: (position) => begin(engine, followed, position),
    isStuck: () => Promise.resolve(false),
    freedBy: () => [],
  };
}

async function whyNotBegin(
  engine: Engine,
  followed: Followed,
  position: number,
  run?: Run,
): Promise<string | undefined> {
  const { plan, dag, code } = followed;
  const own = run ? await loadGraph(engine.blobs, run.spec) : (code ?? dag).graph;
  const graph = graphToMoveTo(own, dag.graph, code);
  if (plan.spec === graph.hash) return undefined;
  const moved = run && onGraph(run, own, graph);
  return misfitOf(engine, followed, position, graph, (task) => (moved ? phaseAt(moved, task) : 'none'));
}

/** Why the preview does not hold for a run on this graph, if it does not. */
async function misfitOf(
  { blobs }: Engine,
  { backfill, plan }: Followed,
  position: number,
  graph: Graph,
  phase: (task: number) => Phase,
): Promise<string | undefined> {
  const lacks = (task: number): boolean =>
    !backfill.asked.ignoreDependencies && isProduction(graph, task) && !isDone(phase(task));
  const misfit = whyOutdated(plan, position, await loadGraph(blobs, plan.spec), graph, lacks);
  return misfit && `${misfit} Start a new backfill for the intervals that are left.`;
}

async function begin(engine: Engine, followed: Followed, position: number): Promise<Run | undefined> {
  const { backfill, plan, dag, code } = followed;
  const [start] = itemAt(plan.intervals, position);
  const previewed = await loadGraph(engine.blobs, plan.spec);
  const request = { id: requestIdOf(backfill), origin: 'backfill', at: engine.clock.now() } as const;
  const blank = blankRun((code ?? dag).graph, keyAt(start), intervalAt(dag.state.timeline, start), request);
  return changeRun(engine, refOf(blank), {
    newest: dag.graph,
    code,
    blank,
    async apply(draft) {
      const { graph } = draft;
      const phase = (task: number): Phase => phaseOf(draft, task);
      // A request may have moved the run to another graph since it was reviewed. The next review says so.
      if ((await misfitOf(engine, followed, position, graph, phase)) !== undefined) return false;
      draft.run.notes = withNotes(draft.run, ...(backfill.notes ?? []));
      return beginBackfill(draft, {
        request: { ...request, conf: backfill.conf },
        listed: listedTasks(plan, position, previewed, graph),
        turn: backfill.turn ?? 0,
        alone: backfill.asked.ignoreDependencies,
        again: (id) => id.startsWith(`${backfill.id}/`),
      });
    },
  });
}
