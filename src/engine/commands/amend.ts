/** Clear, mark and cancel. Each selects in the same way, and can be previewed. */
import { InputError } from '../../core/base/errors.ts';
import { clip, listOf, suggest } from '../../core/base/words.ts';
import { markStates } from '../../core/run/requests.ts';
import { currentCode, type DagState } from '../../core/schedule/dag-state.ts';
import type { Amend } from '../../core/schedule/range-request.ts';
import type { Amendment } from '../../replies/parts.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { noteOf } from '../effects/audit.ts';
import { reviveRelease } from '../effects/keep-release.ts';
import { readDag, requireDeployed, type KnownDag } from '../reads/known-dag.ts';
import { isPreviewCursor, previewAt, type RunRange } from '../reads/preview-range.ts';
import type { PagePreview } from '../reads/preview-request.ts';
import type { AmendSelection, StoredSelection } from '../reads/replacers.ts';
import type { RunSelection } from '../reads/select-runs.ts';
import { AUDITED_CHARACTERS, type NoteOption } from '../records/audit.ts';
import { dagRecords } from '../records/dags.ts';
import { savePayload } from '../records/payloads.ts';
import { releaseRecords } from '../records/releases.ts';
import { carryOutPage } from '../runs/apply-requests.ts';
import { blobPrefixes } from '../store/keys.ts';
import { readNumberCursor } from '../store/page.ts';
import { changedSincePreview, readToken, tokenOf, type TokenOption } from '../store/token.ts';
import { amendmentOf, withStale } from './amendment.ts';
import { reserve } from './reserve.ts';

export interface CancelOptions extends RunSelection, NoteOption {
  /** Only say what would be touched. */
  dryRun?: boolean;
  /** The `next` of the request before. */
  cursor?: string;
}

/** A cancel takes no token: it is often urgent, and all that can change is that a task has ended. */
export type AmendOptions = CancelOptions & AmendSelection & TokenOption;

export async function clear(engine: Engine, dag: KnownDag, options: AmendOptions): Promise<Amendment> {
  requireDeployed(dag);
  return amend(engine, dag, options, 'clear');
}

export async function mark(
  engine: Engine,
  dag: KnownDag,
  typed: string,
  options: AmendOptions,
): Promise<Amendment> {
  const state = markStates.find((known) => known === typed.trim().toLowerCase());
  if (!state) throw new InputError(`A task cannot be marked "${typed}". ${suggest(typed, markStates)}`);
  return amend(engine, dag, options, `mark ${state}`);
}

export function cancel(engine: Engine, dag: KnownDag, options: CancelOptions): Promise<Amendment> {
  return amend(engine, dag, options, 'cancel');
}

async function amend(
  engine: Engine,
  dag: KnownDag,
  options: AmendOptions,
  action: Amend,
): Promise<Amendment> {
  const { tasks, upstream, downstream, failed, item, sameCode, cursor, dryRun } = options;
  const { id } = dag.state;
  const typed: StoredSelection = { tasks, upstream, downstream, failed, item, sameCode };
  const token = options.token === undefined ? undefined : readToken(options.token);
  const note = noteOf(engine, options);
  const asked = {
    id: token?.id ?? engine.newId(),
    at: engine.clock.now(),
    action,
    selection: { json: JSON.stringify(typed) },
    code: currentCode(dag.state),
  };
  // A request that is stored has its progress there, so its cursor is only its turn.
  if (cursor && !dryRun && !(token && isPreviewCursor(cursor)))
    return goOn(engine, await readDag(engine, id), readNumberCursor(cursor, `a ${action}`));

  const seen = await previewAt(engine, dag, asked, options, cursor);
  if (sameCode) await requireKept(engine, dag, seen.page, dryRun);
  if (dryRun) {
    const amendment = amendmentOf(id, 'preview', seen.page.touched, seen.progress, seen.next);
    if (!seen.next && action !== 'cancel')
      amendment.token = tokenOf(engine, asked.at, seen.digest, options.token);
    return withStale(engine, dag, action, seen.page.touched, amendment);
  }

  const { range, page, targets } = cursor && !seen.next ? await previewAt(engine, dag, asked, options) : seen;
  if (token) {
    const begun = dag.state.requests?.find((one) => one.id === token.id);
    if (begun ?? page.isRepeat) return goOn(engine, dag, begun?.turn);
    // Nothing is done until every page has been compared with the preview.
    if (seen.next) return amendmentOf(id, 'preview', [], seen.progress, seen.next);
    if (token.digest !== seen.digest || range.last !== seen.range.last)
      throw changedSincePreview(`What this would touch in ${id}`);
    if (failed && page.next === undefined)
      typed.among = [...new Set(page.touched.flatMap((one) => one.tasks))];
  }
  if (page.touched.length === 0) return amendmentOf(id, 'done', []);

  const selection = await savePayload(engine.blobs, blobPrefixes.conf, JSON.stringify(typed));
  const store = (state: DagState): DagState => {
    const { turn = 0, requests = [] } = state;
    if (requests.some((one) => one.id === asked.id)) return state;
    const leftUntil = engine.clock.now() + engine.timing.lease;
    return {
      ...state,
      requests: [
        ...requests,
        { ...asked, ...range, first: range.next, selection, note: note?.key, turn, leftUntil },
      ],
    };
  };
  const intervals = targets.flatMap(({ interval }) => interval ?? []);
  const reserved = await reserve(
    engine,
    dag,
    intervals,
    { action, note, details: detailsOf(range, page, options) },
    store,
  );
  const { turn = 0 } = reserved.state.requests?.find((one) => one.id === asked.id) ?? {};
  return goOn(engine, reserved, turn, page);
}

async function requireKept(
  engine: Engine,
  { state }: KnownDag,
  { touched }: PagePreview,
  dryRun?: boolean,
): Promise<void> {
  for (const id of new Set(touched.flatMap(({ releases }) => releases))) {
    if (id === state.release) continue;
    if (await (dryRun ? releaseRecords.read(engine.table, id) : reviveRelease(engine, id))) continue;
    throw new InputError(
      `Retention has deleted the release ${id}. Clear without --same-code, to run the current one.`,
    );
  }
}

async function goOn(
  engine: Engine,
  dag: KnownDag,
  turn: number | undefined,
  page?: PagePreview,
): Promise<Amendment> {
  const { id, requests } = dag.state;
  const request = requests?.find((one) => one.turn === turn);
  if (!request) return amendmentOf(id, 'done', []);
  const { total } = request;
  const carried = await carryOutPage(engine, dag, request, page);
  await update(
    engine,
    dagRecords,
    id,
    (state) => state && carried.noted(state, engine.clock.now() + engine.timing.lease),
  );
  const { touched, done } = carried;
  const amendment = amendmentOf(
    id,
    'done',
    touched,
    { done, total },
    done < total ? String(turn) : undefined,
  );
  return withStale(engine, dag, request.action, touched, amendment);
}

/** For the audit log. What a request touches is known beforehand only if that fits one page. */
function detailsOf(
  { next, last, total }: RunRange,
  page: PagePreview,
  { tasks, upstream, downstream, failed, item, sameCode }: AmendSelection,
): Record<string, unknown> {
  const range = { from: next, to: last, item, sameCode };
  if (page.next !== undefined)
    return {
      ...range,
      intervals: total,
      tasks: tasks && clip([tasks].flat().join(), AUDITED_CHARACTERS),
      upstream,
      downstream,
      failed,
    };
  const all = amendmentOf('', 'preview', page.touched);
  return { ...range, runs: all.runs.length, tasks: listOf(all.tasks, 20), taskInstances: all.taskInstances };
}
