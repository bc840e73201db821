import { stripVTControlCharacters } from 'node:util';
import { limits } from '../core/base/limits.ts';
import { withCommas } from '../core/base/words.ts';
import type { TaskRef } from '../core/run/run.ts';
import type { LogExtent, TryEnd } from '../core/task/task-record.ts';
import { SECOND } from '../core/time/duration.ts';
import type { RunnerContext } from '../engine/context/engine.ts';
import type { Cancel } from '../engine/ports/clock.ts';
import { logChunkKey } from '../engine/records/logs.ts';
import { INLINE_CHARACTERS } from '../engine/records/payloads.ts';
import type { Masker } from './masking/masker.ts';

/** A chunk is read whole, and must fit an API reply. */
const CHUNK_CHARACTERS = 512 * 1024;
const SLOWEST_FLUSH = 30 * SECOND;
/** What a failure quotes of the log. It leaves room for the rest of the reason. */
const QUOTED = { lines: 5, characters: 600, from: 4096 };
const UNSAVED = '\n[A part of the log could not be saved.]\n';

export interface TryLog {
  write(text: string): void;
  /** The last few lines of this call, masked, on one line. */
  lastLines(): string;
  /** Saves the rest. A short last piece goes into the task's record, unless the try goes on and its log with it. */
  close(goesOn: boolean): Promise<Pick<TryEnd, 'logEnd' | 'log'>>;
}

export interface TryLogOptions {
  ref: TaskRef;
  tryNumber: number;
  /** What earlier calls of this try have logged. One that was lost may have saved more than it recorded. */
  extent?: LogExtent;
  afterLoss?: boolean;
  masker: Masker;
  echo?: (ref: TaskRef, text: string) => void;
  onError(error: unknown): void;
}

/** Masks a try's log, cuts it at its limit, and saves it in chunks. An empty log writes nothing. */
export function openTryLog({ blobs, clock, timing }: RunnerContext, options: TryLogOptions): TryLog {
  const { ref, tryNumber, masker, echo } = options;
  let held = '';
  let unsaved = '';
  let tail = '';
  let latest = '';
  let total = options.extent?.characters ?? 0;
  let chunks = options.extent?.chunks ?? 0;
  let unsure = options.afterLoss;
  const cutBefore = Math.max(total, limits.logHeadCharacters);
  let saving = Promise.resolve();
  let cancelFlush: Cancel | undefined;

  async function save(): Promise<void> {
    let left = unsaved.length;
    // Even a call that logs nothing must find the last chunk, as the next call will not know that one was lost.
    while (unsure && (await blobs.get(logChunkKey(ref, tryNumber, chunks))) !== undefined) chunks++;
    unsure = false;
    while (left > 0) {
      const text = firstChunkOf(unsaved.slice(0, left));
      await blobs.put(logChunkKey(ref, tryNumber, chunks), text);
      chunks++;
      left -= text.length;
      unsaved = unsaved.slice(text.length);
    }
  }

  /** What could not be saved stays for the next flush, so the chunks have no hole. */
  function flush(): void {
    cancelFlush?.();
    cancelFlush = undefined;
    saving = saving.then(save).catch((error: unknown) => {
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
    latest = (latest + text.slice(-QUOTED.from)).slice(-QUOTED.from);
    keep(text.slice(0, room));
    if (text.length > room) tail = (tail + text.slice(room)).slice(-limits.logTailCharacters);
  }

  return {
    write(text) {
      const [safe, rest] = masker.split(held + text);
      held = rest;
      accept(safe);
    },
    lastLines() {
      // Without its colours, a line may spell a secret that it did not before.
      const lines = masker
        .text(stripVTControlCharacters(latest + held))
        .split(/[\r\n]/)
        .map((line) => line.replace(/\p{Cc}/gu, ' ').trim())
        .filter(Boolean);
      const text = lines.slice(-QUOTED.lines).join(' | ');
      return text.length > QUOTED.characters
        ? `…${text.slice(-QUOTED.characters).replace(/^[\udc00-\udfff]/, '')}`
        : text;
    },
    async close(goesOn) {
      accept(masker.text(held));
      // If each call of a try kept a tail, a log that is full would still grow without end.
      if (goesOn && cutBefore > limits.logHeadCharacters) tail = '';
      const cut = tail ? total - cutBefore - tail.length : 0;
      if (cut > 0) keep(`\n[The log is too long: ${withCommas(cut)} characters are cut here.]\n`);
      keep(tail);
      cancelFlush?.();
      await saving;
      if (goesOn || unsaved.length > INLINE_CHARACTERS) flush();
      await saving;
      const log = goesOn && !unsure && chunks > 0 ? { chunks, characters: total } : options.extent;
      const logEnd =
        unsaved.length > INLINE_CHARACTERS
          ? UNSAVED + unsaved.slice(UNSAVED.length - INLINE_CHARACTERS)
          : unsaved;
      return { logEnd: logEnd || undefined, log };
    },
  };
}

/** It never ends in the first half of a character. */
function firstChunkOf(text: string): string {
  if (text.length <= CHUNK_CHARACTERS) return text;
  return text.slice(0, CHUNK_CHARACTERS).replace(/[\ud800-\udbff]$/, '');
}
