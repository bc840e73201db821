/** How long a write that needs a sync may wait, while those that need none keep coming. */
const PATIENCE_MS = 8;

interface Pending<Change> {
  change: Change;
  resolve: (changed: boolean) => void;
  reject: (error: unknown) => void;
}

/**
 * Gathers the changes of one turn of the event loop into one commit. Unsynced ones go ahead, and the
 * rest of their turn waits for company: a slot is idle until its next claim is written, but not while
 * its last result waits for the disk.
 */
export function groupCommits<Change>(
  commit: (changes: readonly Change[], synced: boolean) => boolean[],
): (change: Change, unsynced?: boolean) => Promise<boolean> {
  const quick: Pending<Change>[] = [];
  const slow: Pending<Change>[] = [];
  let turn: NodeJS.Immediate | undefined;
  let patience: NodeJS.Timeout | undefined;

  function settle(batch: readonly Pending<Change>[], synced: boolean): void {
    try {
      const changed = commit(
        batch.map(({ change }) => change),
        synced,
      );
      for (const [at, { resolve }] of batch.entries()) resolve(changed[at] === true);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  function commitSlow(): void {
    clearTimeout(patience);
    patience = undefined;
    if (slow.length > 0) settle(slow.splice(0), true);
  }

  function endTurn(): void {
    turn = undefined;
    if (quick.length === 0) return commitSlow();
    settle(quick.splice(0), false);
    if (slow.length > 0) patience ??= setTimeout(commitSlow, PATIENCE_MS);
  }

  return (change, unsynced) =>
    new Promise((resolve, reject) => {
      (unsynced ? quick : slow).push({ change, resolve, reject });
      turn ??= setImmediate(endTurn);
    });
}
