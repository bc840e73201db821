import { limits } from '../core/limits.ts';
import { SECOND } from '../core/time/duration.ts';
import type { Engine } from '../engine/engine.ts';
import type { Cancel } from '../engine/ports/clock.ts';
import { logChunkKey } from '../engine/records/logs.ts';
import { INLINE_CHARACTERS } from '../engine/records/payloads.ts';
import type { TaskRef } from '../engine/records/tasks.ts';
import type { Masker } from './masker.ts';

const CHUNK_CHARACTERS = 512 * 1024;
const SLOWEST_FLUSH = 30 * SECOND;

export interface TryLog {
  write(text: string): void;
  /** Saves the rest. Resolves to a last piece that is short enough for the task's record. */
  close(): Promise<string | undefined>;
}

export interface TryLogOptions {
  ref: TaskRef;
  tryNumber: number;
  masker: Masker;
  echo?: (ref: TaskRef, text: string) => void;
  onError(error: unknown): void;
}

/** Masks a try's log, cuts it at its limit, and saves it in chunks. An empty log writes nothing. */
export function openTryLog({ blobs, clock, timing }: Engine, options: TryLogOptions): TryLog {
  const { ref, tryNumber, masker, echo } = options;
  let held = '';
  let unsaved = '';
  let tail = '';
  let total = 0;
  let chunks = 0;
  let saving = Promise.resolve();
  let cancelFlush: Cancel | undefined;

  async function saveChunk(): Promise<void> {
    const text = unsaved;
    if (text === '') return;
    await blobs.put(logChunkKey(ref, tryNumber, chunks), text);
    chunks++;
    unsaved = unsaved.slice(text.length);
  }

  /** What could not be saved stays for the next flush, so the chunks have no hole. */
  function flush(): void {
    cancelFlush?.();
    cancelFlush = undefined;
    saving = saving.then(saveChunk).catch((error: unknown) => {
      options.onError(error);
    });
  }

  function keep(text: string): void {
    if (text === '') return;
    unsaved += text;
    echo?.(ref, text);
    // A long log is saved less and less often, to keep its chunks few.
    const wait = Math.min(timing.logFlush * (1 + chunks / 20), SLOWEST_FLUSH);
    if (unsaved.length >= CHUNK_CHARACTERS) flush();
    else cancelFlush ??= clock.after(wait, flush);
  }

  function accept(text: string): void {
    const room = Math.max(limits.logHeadCharacters - total, 0);
    total += text.length;
    keep(text.slice(0, room));
    if (text.length > room) tail = (tail + text.slice(room)).slice(-limits.logTailCharacters);
  }

  return {
    write(text) {
      const [safe, rest] = masker.split(held + text);
      held = rest;
      accept(safe);
    },
    async close() {
      accept(masker.text(held));
      const cut = total - limits.logHeadCharacters - tail.length;
      if (cut > 0) keep(`\n[The log is too long: ${cut.toLocaleString('en-US')} characters are cut here.]\n`);
      keep(tail);
      cancelFlush?.();
      await saving;
      if (unsaved.length > INLINE_CHARACTERS) flush();
      await saving;
      return unsaved.slice(-INLINE_CHARACTERS) || undefined;
    },
  };
}
