/** Brings SQLite's log to the disk. The log is written in order, so one sync makes every earlier commit last. */
import { closeSync, fdatasyncSync, openSync } from 'node:fs';

/** A commit that nobody waits for is synced after this long. */
const LONGEST_WAIT_MS = 10;

export interface LogSyncs {
  noteCommit: () => void;
  /** Once it returns, every commit so far would survive a power cut. */
  sync: () => void;
  close: () => void;
}

export function logSyncs(path: string): LogSyncs {
  let file: number | undefined;
  let isSynced = true;
  let timer: NodeJS.Timeout | undefined;

  function sync(): void {
    if (!isSynced) fdatasyncSync((file ??= openSync(path, 'r+')));
    isSynced = true;
  }

  function syncUnasked(): void {
    clearTimeout(timer);
    timer = undefined;
    try {
      sync();
    } catch {
      // The commits stay unsynced, so whoever needs them next tries again, and hears why it fails.
    }
  }

  return {
    noteCommit() {
      isSynced = false;
      timer ??= setTimeout(syncUnasked, LONGEST_WAIT_MS);
    },
    sync,
    close() {
      syncUnasked();
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };
}
