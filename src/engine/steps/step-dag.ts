/** A DAG's step: take back the run slots of runs that have ended, and grant them to intervals and runs that wait. */
import type { Graph } from '../../core/graph/graph.ts';
import { closeDraft, type Draft } from '../../core/run/draft.ts';
import { giveUpRunSlot, joinForSchedule, takeRunSlot } from '../../core/run/requests.ts';
import { blankRun, refOf, type Request, type Run } from '../../core/run/run.ts';
import type { DagState, RunSlot } from '../../core/schedule/dag-state.ts';
import { planRunSlots } from '../../core/schedule/run-slots.ts';
import { isIntervalKey } from '../../core/time/timeline.ts';
import type { Engine } from '../context/engine.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { listOldFailures } from '../effects/list-failure.ts';
import { markCursorDue } from '../effects/mark-due.ts';
import { wakeAutoRefresh } from '../effects/wake-auto-refresh.ts';
import { loadCode, type KnownDag } from '../reads/known-dag.ts';
import { lookupOf } from '../reads/lookup.ts';
import { needsPast } from '../reads/needs-past.ts';
import { dagRecords } from '../records/dags.ts';
import { firstInLine, leaveLine } from '../records/run-line.ts';
import { readRuns } from '../records/runs.ts';
import { defaultConf, loadGraph } from '../records/specs.ts';
import { carryOutPage } from '../runs/apply-requests.ts';
import { changeRun } from '../runs/change-run.ts';
import { tendInbox, withRunForUpdates } from './follow-updates.ts';

export async function stepDag(engine: Engine, dag: string, restarted: boolean): Promise<void> {
  await takeStep(engine, dagRecords, dag, { decide: (found) => decide(engine, found, restarted) });
}

async function decide(
  engine: Engine,
  { value: before, version, due }: Found<DagState>,
  restarted: boolean,
): Promise<Decision<DagState>> {
  const { clock, timing, schedules } = engine;
  const graph = await loadGraph(engine.blobs, before.spec);
  await markCursorDue(engine, graph);
  const known = { state: before, graph };
  const unfinished =
    (await finishEarlierWork(engine, known, restarted)) ??
    (await tendInbox(engine, known)) ??
    (await noteAutoRefresh(engine, known));
  if (unfinished) return { value: unfinished, due, again: true };

  const holders = await useGrants(engine, known);
  // The line is read after the holders: a run that joins it later then finds their ends for itself.
  const waiting = await stillWaiting(engine, before, graph);
  const slots = planRunSlots(before, graph.spec, {
    now: clock.now(),
    version,
    timing,
    schedules,
    holders,
    waiting,
  });
  if (await makeOneGiveWay(engine, slots.inTheWay)) return { value: before, due, again: true };
  const plan = await withRunForUpdates(engine, slots, graph, version);
  // A grant is used in the round after the one that stores it.
  return {
    value: plan.state,
    due: plan.due,
    again: plan.state.runSlots.some(({ grant }) => grant === version),
  };
}

/** Takes its slot from the first of these runs that waits for an earlier one, which might otherwise never get a slot. */
async function makeOneGiveWay(engine: Engine, runs: readonly Run[]): Promise<boolean> {
  const lookup = lookupOf(engine);
  for (const run of runs) {
    if (!(await needsPast(lookup, run))) continue;
    const apply = async (draft: Draft): Promise<boolean> =>
      (await needsPast(lookup, closeDraft(draft))) && giveUpRunSlot(draft);
    if ((await changeRun(engine, refOf(run), { apply }))?.status.state === 'queued') return true;
  }
  return false;
}

/** Does a page of a request that its sender has abandoned, or of the history that predates the list of failed runs. */
async function finishEarlierWork(
  engine: Engine,
  dag: KnownDag,
  restarted: boolean,
): Promise<DagState | undefined> {
  const { state } = dag;
  const abandoned = state.requests?.find(({ leftUntil }) => restarted || leftUntil <= engine.clock.now());
  if (abandoned) return (await carryOutPage(engine, dag, abandoned)).noted(state, 0);
  if (state.unlistedFrom === undefined) return undefined;
  return { ...state, unlistedFrom: await listOldFailures(engine, state.id, state.unlistedFrom) };
}

/** What went stale while the DAG was paused, or had no such `autoRefresh`, is refreshed too. */
async function noteAutoRefresh(engine: Engine, { state, graph }: KnownDag): Promise<DagState | undefined> {
  const within = state.paused || state.absent ? undefined : graph.spec.autoRefresh;
  if (within === state.refreshesWithin) return undefined;
  if (within !== undefined) await wakeAutoRefresh(engine, engine.clock.now());
  return { ...state, refreshesWithin: within };
}

/** Has each run use its grant, oldest first, so that a run never looks for a past that is yet to be written. */
async function useGrants(engine: Engine, dag: KnownDag): Promise<Run[]> {
  const { id, runSlots } = dag.state;
  const ids = runSlots.map(({ run }) => run);
  const stored = await readRuns(engine.table, id, ids);
  const holders: Run[] = [];
  for (const [at, slot] of runSlots.entries()) {
    const known = stored[at];
    const run = known && known.grant >= slot.grant ? known : await admitRun(engine, dag, slot);
    if (run) holders.push(run);
  }
  return holders;
}

async function admitRun(
  engine: Engine,
  dag: KnownDag,
  { run, grant, open }: RunSlot,
): Promise<Run | undefined> {
  const { graph } = dag;
  const { turn = 0 } = dag.state;
  const request: Request = { id: `schedule-${grant}`, origin: 'schedule', at: engine.clock.now() };
  function apply(draft: Draft): boolean {
    if (draft.run.grant >= grant) return false;
    if (open)
      joinForSchedule(
        draft,
        { ...request, conf: defaultConf(draft.graph) },
        { withNoPast: open.noPast, turn: turn + 1 },
      );
    if (open?.updates) draft.run.updates = open.updates;
    takeRunSlot(draft, grant);
    return true;
  }
  const start = open && {
    newest: graph,
    code: await loadCode(engine, dag),
    blank: blankRun(graph, run, open.interval, request),
  };
  return changeRun(engine, { dag: graph.spec.id, run }, { ...start, apply });
}

/** The first runs in line, once those that have had their slot are taken out. */
async function stillWaiting(
  { table }: Engine,
  { id, runSlots }: DagState,
  { spec }: Graph,
): Promise<string[]> {
  const grants = new Map(runSlots.map(({ run, grant }) => [run, grant]));
  for (;;) {
    const line = await firstInLine(table, id, runSlots.length + spec.maxActiveRuns + 1);
    // A named run that is asked for twice stands in line twice, and its second entry may outlast its slot.
    const named = line.map(({ run }) => run).filter((run) => !isIntervalKey(run));
    for (const run of await readRuns(table, id, named))
      if (run) grants.set(run.id, Math.max(run.grant, grants.get(run.id) ?? 0));
    const served = line.filter(({ run, grant }) => grant < (grants.get(run) ?? 0));
    for (const waiter of served) await leaveLine(table, id, waiter);
    if (served.every(({ run }) => isIntervalKey(run)))
      return line.filter((one) => !served.includes(one)).map(({ run }) => run);
  }
}
