/** A run's step: take in its tasks' results, apply the rules, and dispatch what may go. */
import { withFields } from '../../core/base/with-fields.ts';
import { isLookDue, moveWalks, slicesToNudge } from '../../core/items/walk.ts';
import { poolsLeft } from '../../core/pools/holders.ts';
import { advance, closeStep, type Held } from '../../core/run/advance.ts';
import { changesOf } from '../../core/run/changes.ts';
import { noteDeliveries } from '../../core/run/deliveries.ts';
import { openDraft, type Draft } from '../../core/run/draft.ts';
import { keepUnchanged } from '../../core/run/refresh.ts';
import type { Run, RunRef } from '../../core/run/run.ts';
import { settle } from '../../core/run/settle.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { giveBackShares } from '../effects/change-pool.ts';
import { listFailure } from '../effects/list-failure.ts';
import { markDeadlinesDue } from '../effects/mark-due.ts';
import { raiseRunEvents, worthKeeping } from '../effects/run-events.ts';
import { noteSubscribers } from '../effects/subscribe.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { beginMapped, followItems } from '../runs/follow-items.ts';
import { listVersions, noteStarts, noteUnseen } from '../runs/follow-versions.ts';
import { followInputs } from '../runs/follow-waits.ts';
import { notifyDependents } from '../runs/notify.ts';
import { readFacts, readWithNews, type RunNews } from '../runs/read-facts.ts';
import { admit, sendTasks } from '../runs/send-tasks.ts';
import { skipSuperseded } from '../runs/skip-superseded.ts';
import { runNudge } from '../store/nudges.ts';
import type { Stored } from '../store/store.ts';

export async function stepRun(
  engine: Engine,
  ref: RunRef,
  news: RunNews,
  fresh?: Promise<unknown>,
): Promise<Run | undefined> {
  const [{ known, records }] = await Promise.all([readWithNews(engine, ref, news), fresh]);
  return takeStep(engine, runRecords, ref, {
    known,
    decide: (found) =>
      decide(engine, found, found.round === 0 && !found.lostRace ? withFields(news, { records }) : news),
    deliver: async (run) => raiseRunEvents(engine, run, await loadGraph(engine.blobs, run.spec)),
  });
}

async function decide(
  engine: Engine,
  { value: before, version, lostRace }: Found<Run>,
  news: RunNews,
): Promise<Decision<Run>> {
  const { clock, timing } = engine;
  const graph = await loadGraph(engine.blobs, before.spec);

  // Repair, and read.
  if (lostRace) await giveBackShares(engine, graph.pools, before, version - 1);
  await markDeadlinesDue(engine, before, graph);
  const facts = await readFacts(engine, before, graph, news);

  // Decide. The past, the datasets and the pools are asked on the way, as only now is it known which tasks are ready.
  const draft = openDraft(before, graph, clock.now(), version);
  const again = advance(draft, facts);
  // What results have delivered counts from their own times, and what is decided below from now.
  noteDeliveries(draft, facts.records);
  const look = news.restarted === true || before.changedByRequest === true || isLookDue(before, draft.now);
  await followItems(engine, draft, { all: look, tasks: news.tasks ?? [] });
  if (draft.news.unseen.length > 0) await noteUnseen(engine, draft);
  const { held, heldBack } = await reviewReady(engine, draft);
  const admitted = await admit(engine, draft, heldBack);
  const hasMore = moveWalks(draft, timing);
  noteDeliveries(draft);
  await noteSubscribers(engine, draft);
  await listFailure(engine, draft);
  const listed = await listVersions(engine, draft);
  const events = draft.run.outbox;
  draft.run.outbox = worthKeeping(engine, graph, events);
  const { run, due } = closeStep(draft, timing, held);

  // Once the driver has stored that: send the work, and tell the others.
  async function afterwards(stored: Stored<Run>): Promise<boolean> {
    // In the outbox, routine events would make the run due only in a simulation, where that could hide a missing nudge.
    if (engine.recordsRoutine) await raiseRunEvents(engine, { ...run, outbox: events }, graph);
    await sendTasks(engine, run, graph, again.concat(admitted), draft.now);
    await nudge(engine, ...listed, ...slicesToNudge(before, run, look).map((slice) => runNudge(slice)));
    const changes = changesOf(before, run);
    const isServable = await giveBackShares(engine, poolsLeft(changes, graph), run, stored.version);
    await notifyDependents(engine, changes, graph);
    return isServable;
  }
  return { value: run, due, afterwards, again: hasMore };
}

/**
 * Deals with the ready tasks that need no runner: those that are too old, that a refresh finds unchanged, or that are mapped.
 * Each of these can make others ready. `held` wait for another run, and `heldBack` adds those that wait for a refresh.
 */
async function reviewReady(engine: Engine, draft: Draft): Promise<{ held: Held; heldBack: Set<number> }> {
  for (;;) {
    await skipSuperseded(engine, draft);
    const held = await followInputs(engine, draft);
    await noteStarts(engine, draft, held);
    const heldBack = new Set(held.keys());
    if (keepUnchanged(draft, heldBack)) settle(draft);
    else if (!(await beginMapped(engine, draft, heldBack))) return { held, heldBack };
  }
}
