import { limits } from '../core/limits.ts';
import type { Remote, TryEnd } from '../core/task-record.ts';
import type { Payload } from '../core/payload.ts';
import { clip } from '../core/words.ts';
import type { Blobs } from '../engine/ports/blobs.ts';
import { outputsFolder, savePayload } from '../engine/records/payloads.ts';
import type { TaskRef } from '../engine/records/tasks.ts';
import type { Masker } from './masking/masker.ts';
import type { TryResult } from './sandbox.ts';

export type Conclusion = Pick<TryEnd, 'outcome' | 'output' | 'state' | 'remote'>;

/** A call's result as it may be stored: with its secrets masked, and its long values in blobs. */
export async function conclude(
  blobs: Blobs,
  masker: Masker,
  ref: TaskRef,
  result: TryResult,
): Promise<Conclusion> {
  const cleaned = (reason: string): string => clip(masker.text(reason), limits.errorCharacters);
  const saved = async (json?: string): Promise<Payload | undefined> =>
    json === undefined ? undefined : savePayload(blobs, outputsFolder(ref), masker.json(json));
  switch (result.kind) {
    case 'succeeded':
      return {
        outcome: { kind: 'succeeded', verified: result.verified, chosen: result.chosen },
        output: await saved(result.output),
      };
    case 'later':
      return {
        outcome: {
          kind: 'later',
          at: result.at,
          cause: result.cause,
          draws: result.draws,
          reason: cleaned(result.reason),
        },
        state: await saved(result.state),
        ...(result.remote !== undefined && { remote: JSON.parse(masker.json(result.remote)) as Remote }),
      };
    case 'lost':
      return { outcome: { ...result, reason: cleaned(result.reason) } };
    case 'failed':
    case 'skipped':
      return { outcome: { kind: result.kind, reason: cleaned(result.reason) } };
  }
}
