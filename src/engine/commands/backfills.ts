/** What people ask of backfills: to start one as it was previewed, and to steer it. */
import type { Backfill } from '../../core/backfills/backfill.ts';
import { steered, steerings } from '../../core/backfills/steer.ts';
import { ChangedError, InputError } from '../../core/base/errors.ts';
import { isSameJson } from '../../core/base/json.ts';
import { limits } from '../../core/base/limits.ts';
import { withNotes } from '../../core/base/notes.ts';
import { clip, suggest } from '../../core/base/words.ts';
import type { StoredCode } from '../../core/run/pins.ts';
import { currentCode } from '../../core/schedule/dag-state.ts';
import { parseMoment } from '../../core/time/moment.ts';
import type { BackfillView } from '../../replies/backfills.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { create, write } from '../context/write.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { planBackfill, requireCount, type BackfillOptions } from '../queries/backfill-plan.ts';
import { digestOf } from '../queries/backfill-preview.ts';
import { viewBackfill } from '../queries/backfill-view.ts';
import { readDag, type KnownDag } from '../reads/known-dag.ts';
import type { NoteOption } from '../records/audit.ts';
import { backfillRecords, planFolder, readBackfill } from '../records/backfills.ts';
import { savePayload } from '../records/payloads.ts';
import { encode } from '../store/format.ts';
import { blobPrefixes } from '../store/keys.ts';
import { backfillNudge } from '../store/nudges.ts';
import { deploy } from './deploy.ts';
import { holdHistory, listBackfill } from './hold-history.ts';
import { reserve } from './reserve.ts';

/** A preview's token holds its time, which with its own id names the backfill, and the digest of what it showed. */
const TOKEN = /^((\d{8}T\d{6})\.\d{3}Z)-(\w{1,20})-(\w{16})$/;

/** Starts what a preview showed. The same token starts it only once. */
export async function confirmBackfill(
  engine: Engine,
  dag: KnownDag,
  options: BackfillOptions & { token: string },
): Promise<BackfillView> {
  const [, time, second, own, digest] = TOKEN.exec(options.token.trim()) ?? [];
  if (!time || !second || !own) throw new InputError('The token is not one that a preview gave.');
  const id = `${second}Z-${own}`;
  const known = await backfillRecords.read(engine.table, id);
  if (known?.value.dag === dag.state.id) return viewBackfill(engine, known.value);

  const note = noteOf(engine, options);
  await holdHistory(engine, dag.state.id);
  const now = engine.clock.now();
  const planned = await planBackfill(engine, dag, options, Math.min(parseMoment(time).wall, now));
  const { outline, intervals, plan, conf, maxRuns, workers } = planned;
  if (known || digestOf(dag, planned) !== digest) {
    // What changed the runs may be this very backfill, started by a repeat of the request.
    const twin = await backfillRecords.read(engine.table, id);
    if (twin?.value.dag === dag.state.id) return viewBackfill(engine, twin.value);
    throw new ChangedError(
      `The request, or ${dag.state.id} or its runs, changed after the preview. Nothing was started: preview it again.`,
    );
  }
  if (outline.taskInstances === 0)
    throw new InputError('There is nothing to run. Add --rerun to run again what has succeeded.');

  const details = {
    id,
    ...outline.asked,
    tasks: outline.asked.tasks && clip(outline.asked.tasks.join(), 1_000),
    taskInstances: outline.taskInstances,
  };
  await reserve(
    engine,
    dag,
    intervals.map(({ interval }) => interval),
    { action: 'backfill', details, note },
  );
  const turn = await listBackfill(engine, dag.state.id, id);
  const backfill: Backfill = {
    ...outline,
    id,
    dag: dag.state.id,
    who: engine.actor,
    notes: note && [note.key],
    plan: await savePayload(engine.blobs, planFolder(id), encode(plan)),
    code: currentCode(dag.state),
    conf: conf === undefined ? undefined : await savePayload(engine.blobs, blobPrefixes.conf, conf),
    state: 'running',
    maxRuns,
    workers,
    createdAt: now,
    pass: 0,
    turn,
    todo: [[0, outline.runs]],
    active: [],
    failed: [],
    succeeded: 0,
    pace: { since: now, ended: 0 },
    launch: { number: 1, ended: 0 },
  };
  await create(engine, backfillRecords, id, backfill, now);
  return announce(engine, id);
}

export interface SteerOptions extends NoteOption {
  /** A new number of runs at once. */
  maxRuns?: number;
  /** For `resume` and `retry`: it keeps its release, and does not take the current one. */
  sameCode?: boolean;
}

export async function steerBackfill(
  engine: Engine,
  id: string,
  typed: string,
  options: SteerOptions = {},
  newest = (dag: string): Promise<KnownDag> => readDag(engine, dag),
): Promise<BackfillView> {
  const { maxRuns, sameCode } = options;
  const note = noteOf(engine, options);
  const action = steerings.find((known) => known === typed.trim().toLowerCase());
  if (!action) throw new InputError(`A backfill cannot be told to "${typed}". ${suggest(typed, steerings)}`);
  if (action === 'resize' && maxRuns === undefined)
    throw new InputError('Give the new number of runs at once, with --max-runs.');
  if (maxRuns !== undefined) requireCount(maxRuns, 'Runs at once', 1, limits.activeRuns);
  const goesOn = action === 'resume' || action === 'retry';
  if (sameCode && !goesOn) throw new InputError('Only "resume" and "retry" take --same-code.');
  const { id: known, dag } = await readBackfill(engine.table, id);
  const code = goesOn && !sameCode ? await takeCode(engine, await newest(dag)) : undefined;
  await write(engine, backfillRecords, known, async (stored, lostRace) => {
    const before = stored && !stored.value.expired ? stored.value : await readBackfill(engine.table, known);
    const now = engine.clock.now();
    const value = { ...steered(before, action, now), maxRuns: maxRuns ?? before.maxRuns };
    const changes = !isSameJson(value, before);
    value.code = code ?? before.code;
    value.notes = withNotes(before, note?.key);
    if (isSameJson(value, before)) return undefined;
    if (changes && action === 'retry') {
      await holdHistory(engine, before.dag);
      value.turn = await listBackfill(engine, before.dag, known);
    }
    if (!lostRace)
      await audit(engine, before.dag, {
        action: `${action} backfill`,
        details: { id: known, maxRuns, release: code?.release },
        note,
      });
    return { value, due: now };
  });
  return announce(engine, known);
}

async function takeCode(
  engine: Engine,
  { state, graph, undeployed }: KnownDag,
): Promise<StoredCode | undefined> {
  if (undeployed) await deploy(engine, [graph], undeployed);
  return currentCode(state);
}

async function announce(engine: Engine, id: string): Promise<BackfillView> {
  const backfill = await readBackfill(engine.table, id);
  await nudge(engine, backfillNudge(id));
  return viewBackfill(engine, backfill);
}
