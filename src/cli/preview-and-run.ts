/** What `backfill` and `refresh` do alike: preview, ask, start and follow. */
import { isDeepStrictEqual } from 'node:util';
import type { Operations } from '../api/operations.ts';
import { backgroundSlots } from '../core/base/background-share.ts';
import { ChangedError } from '../core/base/errors.ts';
import type { NoteOption } from '../engine/records/audit.ts';
import { refOfBackfill } from '../engine/records/subscriptions.ts';
import { requireConfig } from '../local/code.ts';
import { slotsOf } from '../local/local-engine.ts';
import type { BackfillPreview, BackfillView } from '../replies/backfills.ts';
import { connectWithConfig, type Connection } from './connect.ts';
import { describeBackfill, describePreview } from './describe-backfill.ts';
import { NO_ENGINE } from './describe.ts';
import { followBackfill } from './follow-backfill.ts';
import type { Invocation } from './invocation.ts';
import { agreed, exitCodes, tell } from './terminal.ts';

/** How often it previews again, if the DAG keeps changing before the confirmation arrives. */
const PREVIEWS = 3;

export interface StartOptions extends NoteOption {
  dryRun?: boolean;
  yes?: boolean;
  wait: boolean;
  slots?: number;
}

interface Request {
  preview(operations: Operations): Promise<BackfillPreview>;
  confirm(operations: Operations, token: string): Promise<BackfillView>;
}

export async function previewAndRun(
  invocation: Invocation,
  options: StartOptions,
  request: Request,
): Promise<number> {
  const { slots } = options;
  const connection = await connectWithConfig(invocation);
  const { operations, local } = connection;
  if (local) {
    const config = await requireConfig(invocation.code());
    const shared = backgroundSlots(slotsOf({ config }), config.settings.backfillShare);
    local.engine.backfillSlots = () => (local.presence.isServed() ? shared : slotsOf({ config, slots }));
  }

  let started: BackfillView | undefined;
  for (let previews = 1; !started; previews++) {
    const preview = await request.preview(operations);
    started = options.dryRun ? undefined : await interruptedTwin(connection, preview);
    if (started) {
      tell(`Resuming the ${started.kind} ${started.id}`);
      if (options.note)
        await operations.steerBackfill({
          id: started.id,
          action: 'resume',
          note: options.note,
          sameCode: true,
        });
      if (preview.release !== null && started.release !== null && started.release !== preview.release)
        tell(
          `It keeps the code that it began with. "millrace backfills resume ${started.id}" takes the current code.`,
        );
      break;
    }
    if (options.dryRun || preview.taskInstances === 0) {
      invocation.show({ ...preview, state: options.dryRun ? 'preview' : 'success' }, () =>
        describePreview(preview),
      );
      if (invocation.json && preview.taskInstances === 0) tell(preview.notes.join('\n'));
      return exitCodes.done;
    }
    if (options.yes) tell(describePreview(preview));
    else if (!(await agreed(describePreview(preview)))) {
      invocation.show(preview, () => 'Nothing was started.');
      return exitCodes.done;
    }
    started = await request.confirm(operations, preview.token).catch((error: unknown) => {
      if (!(error instanceof ChangedError) || previews === PREVIEWS) throw error;
      tell(error.message);
      return undefined;
    });
  }
  if (options.wait) return followBackfill(invocation, connection, started, slots);
  invocation.show(started, describeBackfill);
  if (!connection.isServed(refOfBackfill(started))) tell(NO_ENGINE);
  return exitCodes.done;
}

/** As with `run`, the same command takes up what it left unfinished. */
async function interruptedTwin(
  { operations, local, isServed }: Connection,
  preview: BackfillPreview,
): Promise<BackfillView | undefined> {
  const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
  // What a refresh has done is no longer stale, so its preview is not what it was.
  const isSame = (view: BackfillView): boolean =>
    preview.refresh || view.refresh
      ? view.refresh?.automatic === false &&
        preview.refresh !== undefined &&
        view.refresh.of === preview.refresh.of
      : view.dag === preview.dag &&
        view.last === preview.last &&
        isDeepStrictEqual(asJson(view.parameters), asJson(preview.parameters));
  for (const { id, dag, state } of local ? (await operations.listBackfills({})).items : []) {
    if (state !== 'running' || isServed(refOfBackfill({ dag, id }))) continue;
    const view = await operations.getBackfill({ id });
    if (isSame(view)) return view;
  }
  return undefined;
}
