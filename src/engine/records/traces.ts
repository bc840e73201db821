import type { Phase } from '../../core/run/phase.ts';
import type { TaskRecord, Trace } from '../../core/task/task-record.ts';
import { hashOf } from '../store/format.ts';

/** Enough that two different results never share one by chance. */
const FINGERPRINT_CHARACTERS = 16;

export function fingerprintOf(content: string | Uint8Array): string {
  return hashOf(content).slice(0, FINGERPRINT_CHARACTERS);
}

/** The trace of several parts of a result, such as items. They have a fingerprint together only if each has one. */
export function traceOfAll(parts: readonly (Trace | undefined)[]): Trace | undefined {
  const fingerprints = parts.map((part) => part?.fingerprint);
  const fingerprint =
    parts.length > 0 && fingerprints.every(Boolean) ? fingerprintOf(fingerprints.join()) : undefined;
  const read = parts.some((part) => part?.read)
    ? [...new Set(parts.flatMap((part) => part?.read ?? []))]
    : undefined;
  return (fingerprint ?? read) === undefined ? undefined : { fingerprint, read };
}

/** An item that was skipped, or that failed, is the same as long as it stays so. */
export function traceOfItems(phases: readonly Phase[], records: readonly TaskRecord[]): Trace | undefined {
  return traceOfAll(
    phases.map((phase, at) =>
      phase === 'succeeded'
        ? records[at]?.tries.at(-1)?.trace
        : phase === 'markedSuccess'
          ? undefined
          : { fingerprint: '-' },
    ),
  );
}
