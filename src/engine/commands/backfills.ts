/** What people ask of backfills: to start one as it was previewed, and to steer it. */
import { dagsOf, withDags, type BackfilledDag } from '../../core/backfills/backfill.ts';
import { steered, steerings } from '../../core/backfills/steer.ts';
import { InputError } from '../../core/base/errors.ts';
import { isSameJson } from '../../core/base/json.ts';
import { withNotes } from '../../core/base/notes.ts';
import { clip, suggest } from '../../core/base/words.ts';
import type { StoredCode } from '../../core/run/pins.ts';
import { currentCode } from '../../core/schedule/dag-state.ts';
import type { BackfillView } from '../../replies/backfills.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { write } from '../context/write.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { holdHistory } from '../effects/hold-history.ts';
import { listInDags, startBackfill } from '../effects/start-backfill.ts';
import { planBackfill, requireMaxRuns, type BackfillOptions } from '../queries/backfill-plan.ts';
import { digestOfBackfill } from '../queries/backfill-preview.ts';
import { viewBackfill } from '../queries/backfill-view.ts';
import { readRefresh, type RefreshOptions } from '../queries/refresh-preview.ts';
import { readDag, requireDeployed, type KnownDag } from '../reads/known-dag.ts';
import { AUDITED_CHARACTERS, type NoteOption } from '../records/audit.ts';
import { backfillRecords, readBackfill } from '../records/backfills.ts';
import { savePayload } from '../records/payloads.ts';
import { outlineOfRefresh } from '../staleness/plan-refresh.ts';
import { blobPrefixes, NO_DAG } from '../store/keys.ts';
import { backfillNudge } from '../store/nudges.ts';
import { changedSincePreview, readToken } from '../store/token.ts';
import { deploy } from './deploy.ts';
import { reserve } from './reserve.ts';

/** Starts what a preview showed. The same token starts it only once. */
export async function confirmBackfill(
  engine: Engine,
  dag: KnownDag,
  options: BackfillOptions & { token: string },
): Promise<BackfillView> {
  const { id, at, digest } = readToken(options.token);
  const known = await backfillRecords.read(engine.table, id);
  if (known?.value.dag === dag.state.id) return viewBackfill(engine, known.value);

  const note = noteOf(engine, options);
  await holdHistory(engine, dag.state.id);
  const now = engine.clock.now();
  const planned = await planBackfill(engine, dag, options, Math.min(at, now));
  const { outline, intervals, plan, conf, maxRuns, workers } = planned;
  if (known || digestOfBackfill(dag, planned) !== digest) {
    // What changed the runs may be this very backfill, started by a repeat of the request.
    const twin = await backfillRecords.read(engine.table, id);
    if (twin?.value.dag === dag.state.id) return viewBackfill(engine, twin.value);
    throw changedSincePreview(`The request, or ${dag.state.id} or its runs,`);
  }
  if (outline.taskInstances === 0)
    throw new InputError('There is nothing to run. Add --rerun to run again what has succeeded.');

  const details = {
    id,
    ...outline.asked,
    tasks: outline.asked.tasks && clip(outline.asked.tasks.join(), AUDITED_CHARACTERS),
    conf: conf && clip(conf, AUDITED_CHARACTERS),
    taskInstances: outline.taskInstances,
  };
  await reserve(
    engine,
    dag,
    intervals.map(({ interval }) => interval),
    { action: 'backfill', details, note },
  );
  const saved = conf === undefined ? undefined : await savePayload(engine.blobs, blobPrefixes.conf, conf);
  await startBackfill(
    engine,
    { ...outline, id, who: engine.actor, notes: note && [note.key], conf: saved, maxRuns, workers },
    plan,
    [{ dag: dag.state.id, code: currentCode(dag.state) }],
  );
  return viewBackfill(engine, await readBackfill(engine.table, id));
}

/** The same for a refresh. Each of its DAGs runs its `newest` code. */
export async function confirmRefresh(
  engine: Engine,
  options: RefreshOptions & { token: string },
  newest = (dag: string): Promise<KnownDag> => readDag(engine, dag),
): Promise<BackfillView> {
  const { id, digest } = readToken(options.token);
  const note = noteOf(engine, options);
  const request = await readRefresh(engine, options);
  // This is read after the plan, as what changed that may be this very refresh, started by a repeat of the request.
  const known = (await backfillRecords.read(engine.table, id))?.value;
  if (known?.refresh) return viewBackfill(engine, known);
  if (known ?? request.digest !== digest) throw changedSincePreview('The request, or what is stale,');
  const { plan, of, maxRuns, workers } = request;
  if (plan.runs.length === 0)
    throw new InputError('There is nothing to run: nothing that was asked for is stale.');
  const loaded = await Promise.all([...new Set(plan.runs.map(({ dag }) => dag))].map((dag) => newest(dag)));
  loaded.forEach(requireDeployed);
  const outline = outlineOfRefresh(request, engine.clock.now());
  const details = {
    id,
    from: outline.asked.from,
    to: outline.asked.to,
    runs: outline.runs,
    taskInstances: outline.taskInstances,
  };
  await audit(engine, of ?? NO_DAG, { action: 'refresh', details, note });
  const dags: BackfilledDag[] = [];
  for (const dag of loaded) dags.push({ dag: dag.state.id, code: await takeCode(engine, dag) });
  const own = { id, who: engine.actor, notes: note && [note.key], maxRuns, workers, refresh: { dags, of } };
  await startBackfill(engine, { ...outline, ...own }, plan, dags);
  return viewBackfill(engine, await readBackfill(engine.table, id));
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
  if (maxRuns !== undefined) requireMaxRuns(maxRuns);
  const goesOn = action === 'resume' || action === 'retry';
  if (sameCode && !goesOn) throw new InputError('Only "resume" and "retry" take --same-code.');
  const found = await readBackfill(engine.table, id);
  const known = found.id;
  const codes = new Map<string, StoredCode | undefined>();
  for (const { dag } of goesOn && !sameCode ? dagsOf(found) : [])
    codes.set(dag, await takeCode(engine, await newest(dag)));
  await write(engine, backfillRecords, known, async (stored, lostRace) => {
    const before = stored && !stored.value.expired ? stored.value : await readBackfill(engine.table, known);
    const now = engine.clock.now();
    let value = { ...steered(before, action, now), maxRuns: maxRuns ?? before.maxRuns };
    const changes = !isSameJson(value, before);
    value = withDags(
      value,
      dagsOf(before).map((one) => ({ ...one, code: codes.get(one.dag) ?? one.code })),
    );
    value.notes = withNotes(before, note?.key);
    if (isSameJson(value, before)) return undefined;
    if (changes && action === 'retry') {
      await holdHistory(engine, before.dag);
      value = withDags(value, await listInDags(engine, known, dagsOf(value)));
    }
    if (!lostRace)
      await audit(engine, before.dag, {
        action: `${action} backfill`,
        details: { id: known, maxRuns, release: codes.get(before.dag)?.release },
        note,
      });
    return { value, due: now };
  });
  await nudge(engine, backfillNudge(known));
  return viewBackfill(engine, await readBackfill(engine.table, known));
}

async function takeCode(
  engine: Engine,
  { state, graph, undeployed }: KnownDag,
): Promise<StoredCode | undefined> {
  if (undeployed) await deploy(engine, [graph], undeployed);
  return currentCode(state);
}
