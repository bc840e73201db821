import { limits } from '../core/base/limits.ts';
import type { Payload } from '../core/base/payload.ts';
import { withFields } from '../core/base/with-fields.ts';
import { clip } from '../core/base/words.ts';
import type { TaskRef } from '../core/run/run.ts';
import type { Remote, TryEnd } from '../core/task/task-record.ts';
import type { Blobs } from '../engine/ports/blobs.ts';
import { outputsFolder, savePayload } from '../engine/records/payloads.ts';
import type { Masker } from './masking/masker.ts';
import type { CallSecrets } from './masking/secret-keeper.ts';
import { NEVER_STORED, type TryResult } from './sandbox.ts';

export type Conclusion = Pick<
  TryEnd,
  'outcome' | 'output' | 'state' | 'remote' | 'trace' | 'values' | 'details'
>;

/** A result whose output or state holds a secret becomes a failure. A branch's choice holds only the ids of tasks. */
export function secretFailure(result: TryResult, asked: CallSecrets): TryResult | undefined {
  const found =
    result.kind === 'later'
      ? result.state && asked.findIn(result.state, 'The state')
      : result.kind === 'succeeded' &&
        (!result.chosen || result.skips) &&
        result.output &&
        asked.findIn(result.output, 'The output');
  const where = found ? found : result.values && asked.findIn(result.values, 'An XCom');
  return where ? { kind: 'failed', reason: `${where} ${NEVER_STORED}` } : undefined;
}

/** A call's result as it may be stored: with secrets masked in its reason, and its long values in blobs. */
export async function conclude(
  blobs: Blobs,
  masker: Masker,
  ref: TaskRef,
  result: TryResult,
): Promise<Conclusion> {
  const cleaned = (reason: string): string => clip(masker.text(reason), limits.errorCharacters);
  const saved = async (json?: string): Promise<Payload | undefined> =>
    json === undefined ? undefined : savePayload(blobs, outputsFolder(ref), json);
  const shown = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? masker.text(value) : value;
  const { trace, values, details } = result;
  const left = {
    trace,
    values: await saved(values),
    details: await saved(details && JSON.stringify(JSON.parse(details, shown))),
  };
  switch (result.kind) {
    case 'succeeded': {
      const { verified, chosen, length } = result;
      return withFields(left, {
        outcome: { kind: 'succeeded', verified, chosen, length } as const,
        output: await saved(result.output),
      });
    }
    case 'later': {
      const { at, cause, draws, starts } = result;
      return {
        ...left,
        outcome: { kind: 'later', at, cause, draws, starts, reason: cleaned(result.reason) },
        state: await saved(result.state),
        ...(result.remote !== undefined && { remote: JSON.parse(result.remote, shown) as Remote }),
      };
    }
    case 'lost':
      return { ...left, outcome: { kind: 'lost', cause: result.cause, reason: cleaned(result.reason) } };
    case 'failed':
      return {
        ...left,
        outcome: { kind: 'failed', reason: cleaned(result.reason), isFinal: result.isFinal },
      };
    case 'skipped':
      return { ...left, outcome: { kind: 'skipped', reason: cleaned(result.reason) } };
  }
}
