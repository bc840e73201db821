/** The course of a refresh. A run begins once those that it is made from have ended, and only if it is still stale then. */
import { dagsOf, isAmong, type Backfill, type IntervalResult } from '../../../core/backfills/backfill.ts';
import type { RefreshedRun, RefreshPlan } from '../../../core/backfills/refresh-plan.ts';
import { itemAt } from '../../../core/base/item-at.ts';
import { withNotes } from '../../../core/base/notes.ts';
import type { Payload } from '../../../core/base/payload.ts';
import { allTasks, taskAt } from '../../../core/graph/graph.ts';
import { traitsOf } from '../../../core/graph/spec.ts';
import { beginBackfill } from '../../../core/run/backfill-request.ts';
import type { Draft } from '../../../core/run/draft.ts';
import { isSpoilt, isUnfinished } from '../../../core/run/phase.ts';
import { isIdle, originOf, phaseAt, type Run } from '../../../core/run/run.ts';
import type { Engine } from '../../context/engine.ts';
import { awaitedRuns, describeAwaited } from '../../reads/awaited-runs.ts';
import { loadCode, readDag } from '../../reads/known-dag.ts';
import { namerOf } from '../../reads/labels.ts';
import { lookupOf, type Lookup } from '../../reads/lookup.ts';
import { readPast } from '../../reads/read-past.ts';
import { refreshedTasks } from '../../reads/refreshed-tasks.ts';
import { sourcesOf, type Source } from '../../reads/sources.ts';
import { requestIdOf } from '../../records/backfills.ts';
import { loadGraph } from '../../records/specs.ts';
import { readTasks } from '../../records/tasks.ts';
import { changeRun } from '../../runs/change-run.ts';
import { historyOf, type KnownRun } from '../../staleness/history.ts';
import { outdatedIn, wasRuledOut } from '../../staleness/judge-run.ts';
import type { Course } from './course.ts';

export async function refreshCourse(engine: Engine, backfill: Backfill, plan: RefreshPlan): Promise<Course> {
  const lookup = lookupOf(engine);
  const at = (position: number): RefreshedRun => itemAt(plan.runs, position);
  const dags = await Promise.all(
    [...new Set(backfill.active.map((one) => at(one).dag))].map((id) => lookup.dag(id)),
  );
  const absent = dags.find((dag) => dag?.state.absent)?.state;
  const nameOf = namerOf(engine);
  const active = new Set(backfill.active);

  async function review(position: number, stored: Run | undefined): ReturnType<Course['review']> {
    const { dag: id, after } = at(position);
    const failed = async (why: string): Promise<IntervalResult> => ({
      position,
      kind: 'failed',
      reason: `In ${id} on ${await nameOf(at(position))}: ${why}`,
    });
    if (after.some((one) => active.has(one) || isAmong(backfill.todo, one))) return 'later';
    const lacking = after.find((one) => isAmong(backfill.failed, one));
    if (lacking !== undefined)
      return failed(`It needs ${at(lacking).dag} for ${await nameOf(at(lacking))}, which was not refreshed.`);
    const dag = await lookup.dag(id);
    // Retention has deleted it.
    if (!stored || !dag) return { position, kind: 'unneeded' };
    if (!isIdle(stored)) return undefined;

    const history = historyOf(engine, lookup);
    const known = await history.adopt(dag, stored);
    const tasks = await refreshedTasks(engine.blobs, plan, position, known.graph);
    const missing = await missingInputs(
      lookup,
      known,
      tasks.filter((task) => !wasRuledOut(known, task)),
    );
    if (missing.forGood !== undefined) return failed(missing.forGood);
    const outdated = await outdatedIn(history, known);
    const isNeeded =
      missing.isComing || tasks.some((task) => outdated.has(task) || isSpoilt(phaseAt(known.run, task)));
    return isNeeded ? undefined : { position, kind: 'unneeded' };
  }

  async function begin(position: number): Promise<Run | undefined> {
    const { dag: id, run } = at(position);
    const dag = await readDag(engine, id);
    const { turn = 0, code } = dagsOf(backfill).find((one) => one.dag === id) ?? {};
    async function apply(draft: Draft): Promise<boolean> {
      const tasks = await refreshedTasks(engine.blobs, plan, position, draft.graph);
      const conf = await confOf(engine, draft, tasks);
      draft.run.notes = withNotes(draft.run, ...(backfill.notes ?? []));
      return beginBackfill(draft, {
        request: { id: requestIdOf(backfill), origin: 'backfill', at: engine.clock.now(), conf },
        listed: new Map(tasks.map((task) => [task, true])),
        turn,
        alone: false,
        isRefresh: true,
        again: () => false,
      });
    }
    return changeRun(
      engine,
      { dag: id, run },
      { newest: dag.graph, code: await loadCode(engine, dag, code), apply },
    );
  }

  async function isStuck(run: Run): Promise<boolean> {
    const graph = await loadGraph(engine.blobs, run.spec);
    const open = allTasks(graph).filter(
      (task) => isUnfinished(phaseAt(run, task)) && phaseAt(run, task) !== 'pending',
    );
    if (open.length === 0 || open.some((task) => !['ready', 'watching'].includes(phaseAt(run, task))))
      return false;
    for (const task of open)
      if ((await missingInputs(lookup, { run, graph }, [task])).forGood === undefined) return false;
    return true;
  }

  return {
    obstacle: absent && `${absent.id} cannot run. ${absent.absent ?? ''}`,
    goesWithPrevious: (position) => at(position).withPrevious === true,
    refAt: (position) => ({ dag: at(position).dag, run: at(position).run }),
    beginsInOrder: false,
    review,
    begin,
    isStuck,
    freedBy(results) {
      const ended = new Set(results.map(({ position }) => position));
      const hasFailure = results.some(({ kind }) => kind === 'failed');
      return backfill.active.filter(
        (one) => !ended.has(one) && (hasFailure || at(one).after.some((other) => ended.has(other))),
      );
    },
  };
}

/** Whether some tasks would have to wait for a result that is on its way, or for one that nothing is working on. */
async function missingInputs(
  lookup: Lookup,
  { run, graph }: Pick<KnownRun, 'run' | 'graph'>,
  tasks: readonly number[],
): Promise<{ isComing: boolean; forGood?: string }> {
  let isComing = false;
  const sources = await Promise.all(tasks.map((task) => sourcesOf(lookup, taskAt(graph, task))));
  const nameOf = ({ dag, ...rest }: Source): string => JSON.stringify([dag.state.id, rest]);
  for (const source of new Map(sources.flat().map((one) => [nameOf(one), one])).values()) {
    for await (const one of awaitedRuns(lookup, run, graph, source)) {
      if (one.short === undefined || one.run === run) continue;
      if (!one.replacedBy && (!one.run || isIdle(one.run)))
        return { isComing, forGood: describeAwaited(source, one) };
      isComing = true;
    }
  }
  const wanted = new Set(tasks);
  const past = await readPast(lookup.reader, run, graph, (task) => (wanted.has(task) ? 'ready' : 'none'));
  for (const [task, { id, earlier, replacedBy }] of past) {
    if (!replacedBy && (!earlier || isIdle(earlier.run)))
      return {
        isComing,
        forGood: `${taskAt(graph, task).id} depends on the past, and has not succeeded in the run ${id}.`,
      };
    isComing = true;
  }
  return { isComing };
}

/** A task is refreshed with the conf that it last ran with, whichever request brought that. */
async function confOf(
  { table }: Engine,
  { run, graph }: Draft,
  tasks: readonly number[],
): Promise<Payload | undefined> {
  const specs = tasks
    .map((task) => taskAt(graph, task))
    .filter((spec) => traitsOf(spec).runsCode && spec.map === undefined);
  const [record] = await readTasks(table, run, specs.slice(0, 1));
  const latest = record?.tries.at(-1);
  return latest ? latest.conf : (originOf(run, tasks[0] ?? 0).conf ?? run.backfill?.request.conf);
}
