/** What a run's step does for its mapped tasks: it reads their lists and their slices, and records their results. */
import { DamageError, damageOf, InputError } from '../../core/base/errors.ts';
import type { Payload } from '../../core/base/payload.ts';
import { taskAt } from '../../core/graph/graph.ts';
import { beginItems, listMistake, readyMaps, type FoundList } from '../../core/items/begin.ts';
import { sliceOf } from '../../core/items/follow.ts';
import { endItems, itemPhases, resultOfItems } from '../../core/items/result.ts';
import { reviewWalks, takeReports, tasksWithItemsEnded } from '../../core/items/walk.ts';
import { phaseOf, type Draft } from '../../core/run/draft.ts';
import { mappingOf, readSliceId, sliceRef } from '../../core/run/mapping.ts';
import { isSpoilt, isUnfinished, stateOf } from '../../core/run/phase.ts';
import { refOf } from '../../core/run/run.ts';
import { settle } from '../../core/run/settle.ts';
import { hasEnded } from '../../core/run/status.ts';
import type { Outcome } from '../../core/task/task-record.ts';
import type { Engine } from '../context/engine.ts';
import { ownerIn, readSlices } from '../reads/read-items.ts';
import { joinPayloads, loadList } from '../records/lists.ts';
import { outputsFolder, savePayload } from '../records/payloads.ts';
import { runRecords } from '../records/runs.ts';
import { readTask } from '../records/tasks.ts';
import { traceOfAll } from '../records/traces.ts';
import { listByCount } from './list-by-count.ts';
import { recordEnd } from './record-end.ts';

/** Takes in the reports of the slices that have `news`, or of all, and ends the tasks whose items have ended. */
export async function followItems(
  engine: Engine,
  draft: Draft,
  news: { all: boolean; tasks: readonly string[] },
): Promise<void> {
  const { run } = draft;
  if (!run.maps) return;
  reviewWalks(draft);
  for (const [map, mapping] of Object.entries(run.maps)) {
    const { walk } = mapping;
    if (!walk) continue;
    const refs = walk.open
      .map(({ index }) => sliceRef(run, mapping, index))
      .filter((ref) => news.all || news.tasks.includes(ref.run));
    const slices = (await runRecords.readMany(engine.table, refs)).flatMap((stored) => stored?.value ?? []);
    takeReports(
      draft,
      map,
      new Map(slices.map((one) => [readSliceId(one.id)?.index ?? -1, sliceOf(one).report])),
    );
    // A result is recorded under its walk's version, so that walk must be stored first.
    const ended = walk.version < draft.version ? tasksWithItemsEnded(draft, map) : [];
    const owner = ended.length > 0 && (await ownerIn(engine, draft, map));
    if (!owner) continue;
    const all = await readSlices(engine, owner);
    // If a slice is ahead of this draft then so is the run's record, and the draft cannot be stored.
    if (all.some((slice) => sliceOf(slice.run).report.walk > walk.version || slice.move)) continue;
    for (const task of ended) await endTask(engine, draft, task, all, walk.version);
  }
  settle(draft);
}

async function endTask(
  engine: Engine,
  draft: Draft,
  task: number,
  slices: readonly Draft[],
  fence: number,
): Promise<void> {
  const { run, graph } = draft;
  const { id, map = '', verifies } = taskAt(graph, task);
  const spec = graph.spec.maps?.[map];
  const phases = slices.flatMap((slice) => itemPhases(slice, id));
  if (!spec || phases.some((phase) => phase === 'none' || isUnfinished(phase))) return;
  let result = resultOfItems(spec, phases);
  const joined = result.phase === 'succeeded' ? await joinOutputs(engine, slices, id) : undefined;
  if (joined instanceof Error) result = { phase: 'failed', reason: joined.message };
  const output = joined instanceof Error ? undefined : joined;
  const { phase, reason } = result;
  const outcome: Outcome =
    phase === 'succeeded'
      ? { kind: 'succeeded', verified: verifies && !phases.some(isSpoilt) }
      : { kind: phase === 'skippedItself' ? 'skipped' : 'failed', reason };
  const since = mappingOf(run, map)?.walk?.startedAt;
  await recordEnd(
    engine,
    run,
    id,
    { task, fence, since },
    outcome,
    output === undefined ? undefined : { json: output },
  );
  const parts = slices.map((slice) => sliceOf(slice.run).outputs[id]);
  const trace = traceOfAll(parts.map((part) => (part && 'trace' in part ? part.trace : undefined)));
  endItems(draft, task, result, phases, output, trace);
}

async function joinOutputs({ blobs }: Engine, slices: readonly Draft[], id: string): Promise<string | Error> {
  const payloads: Payload[] = [];
  for (const { run } of slices) {
    const found = Object.entries(sliceOf(run).outputs).find(([task]) => task === id)?.[1];
    if (!found || 'mistake' in found)
      return new Error(found?.mistake ?? 'The outputs of some items are missing. Clear it.');
    payloads.push(found);
  }
  return joinPayloads(blobs, payloads, (json = '[]') => json.slice(1, -1)).catch(outputMistake);
}

/** An output that is too large or damaged fails its task. Any other error is the step's own, which is taken again. */
export function outputMistake(error: unknown): Error {
  return error instanceof InputError ? error : damageOf(error);
}

/** Begins the mapped tasks that are ready. Resolves to whether there were any, as others may then be ready too. */
export async function beginMapped(
  engine: Engine,
  draft: Draft,
  heldBack: ReadonlySet<number>,
): Promise<boolean> {
  const ready = readyMaps(draft, heldBack);
  for (const [map, tasks] of ready) beginItems(draft, map, tasks, await findList(engine, draft, map));
  if (ready.length === 0) return false;
  settle(draft);
  const { run } = draft;
  // With only shadows left, this step may have taken the run for ended before a new list reopened their group.
  if (!hasEnded(run.status))
    run.outbox = run.outbox?.filter(({ type }) => type !== 'run.succeeded' && type !== 'run.failed');
  return true;
}

async function findList(engine: Engine, draft: Draft, map: string): Promise<FoundList> {
  const { table, blobs } = engine;
  const { run, graph } = draft;
  const given = graph.spec.maps?.[map]?.list ?? { json: '[]' };
  if ('count' in given) return listByCount(engine, draft, given.count);
  let payload: Payload | undefined;
  let what = 'its list';
  if ('json' in given) payload = await savePayload(blobs, outputsFolder(refOf(run)), given.json);
  else {
    const { id } = taskAt(graph, given.task);
    const state = stateOf(phaseOf(draft, given.task));
    what = `the output of "${id}"`;
    if (state !== 'success')
      return { mistake: `"each" needs ${what}, which has not succeeded: it is ${state}.` };
    payload = (await readTask(table, { ...refOf(run), task: id })).output;
  }
  const list = await loadList(blobs, payload).catch(damageOf);
  if (list instanceof DamageError)
    return { mistake: `${list.message} It is ${what}: clear that task to make it again.` };
  const mistake = listMistake(list, what);
  return mistake === undefined && payload
    ? { payload, total: (list as unknown[]).length }
    : { mistake: mistake ?? '' };
}
