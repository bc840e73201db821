/** A slice's step: that of a run, for items. It follows what its own run has stored, and reports back to it. */
import { damageOf } from '../../core/base/errors.ts';
import { indexNamed, taskAt } from '../../core/graph/graph.ts';
import { firstItemsOf } from '../../core/graph/slice-graph.ts';
import {
  blankSlice,
  followOwner,
  holdBackItems,
  isOutdated,
  sliceOf,
  type Owner,
} from '../../core/items/follow.ts';
import { isNews, noteReport, takeRoom } from '../../core/items/report.ts';
import { itemPhases } from '../../core/items/result.ts';
import { poolsLeft } from '../../core/pools/holders.ts';
import { advance, closeStep } from '../../core/run/advance.ts';
import { changesOf } from '../../core/run/changes.ts';
import { openDraft, type Draft } from '../../core/run/draft.ts';
import { readSliceId, type OpenSlice } from '../../core/run/mapping.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { cancelTasks } from '../../core/run/requests.ts';
import { refOf, type Run, type RunRef } from '../../core/run/run.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { giveBackShares } from '../effects/change-pool.ts';
import { raiseRunEvents, worthKeeping } from '../effects/run-events.ts';
import { ownerIn } from '../reads/read-items.ts';
import { joinPayloads, loadList } from '../records/lists.ts';
import { outputsFolder, savePayload } from '../records/payloads.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { readItemRecords } from '../records/tasks.ts';
import { traceOfItems } from '../records/traces.ts';
import { outputMistake } from '../runs/follow-items.ts';
import { readFacts, type RunNews } from '../runs/read-facts.ts';
import { admit, sendTasks } from '../runs/send-tasks.ts';
import { runNudge } from '../store/nudges.ts';
import type { Stored } from '../store/store.ts';

export async function stepSlice(engine: Engine, ref: RunRef, news: RunNews): Promise<Run | undefined> {
  const { dag, run: id } = ref;
  const run = await takeStep(engine, runRecords, ref, {
    // It stands for a slice that is yet to be written. Only its run can say what that holds.
    initial: { dag, id, spec: '', active: [] } as unknown as Run,
    decide: (found) => decide(engine, found, news),
    deliver: async (slice) => raiseRunEvents(engine, slice, await loadGraph(engine.blobs, slice.spec)),
  });
  return run?.slice && run;
}

interface Reading {
  ref: RunRef;
  /** Stands for an open slice that is yet to be written. */
  blank?: Run;
  owner?: Owner;
  open?: OpenSlice;
  /** The version of the walk that it is to follow. */
  walk?: number;
  /** A request has changed the run, whose own step comes first. */
  isChanging: boolean;
}

/** It is read after the slice, so it is never older than what the slice has followed. */
async function readOwner(engine: Engine, { dag, id }: Run): Promise<Reading> {
  const { run = id, key, index } = readSliceId(id) ?? {};
  const ref = { dag, run };
  const theirs = (await runRecords.read(engine.table, ref))?.value;
  const [map, mapping] = Object.entries(theirs?.maps ?? {}).find(([, one]) => one.key === key) ?? [];
  if (!theirs || map === undefined) return { ref, isChanging: false };
  const draft = openDraft(theirs, await loadGraph(engine.blobs, theirs.spec), engine.clock.now(), 0);
  const open = mapping?.walk?.open.find((one) => one.index === index);
  const owner = await ownerIn(engine, draft, map);
  return {
    ref,
    // If its mapped task is gone it holds no items. It is written all the same, so that no slower step can fill it.
    blank: open && mapping && blankSlice({ draft, mapping, graph: owner?.graph ?? draft.graph }, open.index),
    owner,
    open,
    walk: open && mapping?.walk?.version,
    isChanging: theirs.changedByRequest === true,
  };
}

async function decide(
  engine: Engine,
  { value, version, lostRace }: Found<Run>,
  news: RunNews,
): Promise<Decision<Run> | undefined> {
  const { blobs, clock, timing } = engine;
  const { ref, blank, owner, open, walk, isChanging } = await readOwner(engine, value);
  const before = value.slice ? value : blank;
  if (!before) return undefined;
  const own = await loadGraph(blobs, before.spec);
  const known = sliceOf(before).report;
  const isBehind = walk !== undefined && walk !== known.walk;

  if (lostRace) await giveBackShares(engine, own.pools, before, version - 1);
  const facts = await readFacts(engine, before, own, news, isBehind);
  let draft = openDraft(before, own, clock.now(), version);
  let again = advance(draft, facts);
  takeRoom(draft, open);
  if (isOutdated(draft, owner)) cancelTasks(draft);
  const follows = isBehind && !isChanging && !(isOutdated(draft, owner) && draft.run.revocations.length > 0);
  if (follows && owner) {
    const resent = again.map((task) => taskAt(own, task).id);
    draft = followOwner(draft, owner);
    again = resent.flatMap((id) => indexNamed(draft.graph, id) ?? []);
    await takeList(engine, draft, owner, known.walk);
  }
  if (owner && open && !isChanging && (follows || !isBehind)) holdBackItems(draft, owner);
  const { graph } = draft;
  const admitted = isBehind && !follows ? [] : await admit(engine, draft, new Set());
  noteReport(draft, follows ? walk : known.walk);
  await gatherOutputs(engine, draft);
  const events = draft.run.outbox;
  draft.run.outbox = worthKeeping(engine, graph, events);
  const { run, due } = closeStep(draft, timing, new Map());
  const { report } = sliceOf(run);

  async function afterwards(stored: Stored<Run>): Promise<boolean> {
    if (engine.recordsRoutine) await raiseRunEvents(engine, { ...run, outbox: events }, graph);
    await sendTasks(engine, run, graph, again.concat(admitted), draft.now);
    const pools = poolsLeft(
      { ...changesOf(before ?? run, run), byRequest: follows && value.slice !== undefined },
      graph,
    );
    const isServable = await giveBackShares(engine, pools, run, stored.version);
    if (open && isNews(report, open.report) && (isNews(report, known) || !news.tasks?.length))
      await nudge(engine, runNudge(ref, [run.id]));
    return isServable;
  }
  return {
    value: run,
    // What only waits for a task outside the group is taken up by the next walk.
    due: report.isActive ? due : undefined,
    afterwards,
    again: run.revocations.some(({ fence }) => fence === version),
  };
}

/** Saves the slice's own stretch of the list, so that no try has to load it all. A clear saves it anew, in case it was damaged. */
async function takeList(
  { blobs }: Engine,
  { run }: Draft,
  { mapping, list: { payload } }: Owner,
  followed: number,
): Promise<void> {
  const slice = sliceOf(run);
  const isCleared = mapping.orders.some(({ version, phase }) => version > followed && isUnfinished(phase));
  if (slice.list && !isCleared) return;
  const list = await loadList(blobs, payload).catch(damageOf);
  // Without it, each try fails with the cause.
  if (!Array.isArray(list)) return;
  const json = JSON.stringify(list.slice(slice.first, slice.first + slice.count));
  run.slice = { ...slice, list: await savePayload(blobs, outputsFolder(refOf(run)), json) };
}

/** Joins the outputs of each task whose items here have all ended. An item that did not succeed gives null. */
async function gatherOutputs({ table, blobs }: Engine, draft: Draft): Promise<void> {
  const { run, graph } = draft;
  const slice = sliceOf(run);
  const ended = [...firstItemsOf(graph).keys()].filter(
    (id) => !slice.report.unfinished.includes(id) && !Object.hasOwn(slice.outputs, id),
  );
  for (const id of ended) {
    const phases = itemPhases(draft, id);
    const records = phases.includes('succeeded')
      ? await readItemRecords(table, refOf(run), id, phases.length)
      : [];
    const payloads = phases.map((phase, at) => (phase === 'succeeded' ? records[at]?.output : undefined));
    const json = await joinPayloads(blobs, payloads, (one = 'null') => one).catch(outputMistake);
    const output =
      json instanceof Error
        ? { mistake: json.message }
        : {
            ...(await savePayload(blobs, outputsFolder(refOf(run)), json)),
            trace: traceOfItems(phases, records),
          };
    run.slice = { ...slice, outputs: { ...sliceOf(run).outputs, [id]: output } };
  }
}
