/** A look at a wait may read thousands of runs, so it is not repeated while the runs that it found in the way stand still. */
import { LRUCache } from 'lru-cache';
import { runKey, type RunRef } from '../../core/run/run.ts';
import type { Reader } from '../../engine/context/engine.ts';
import { runRecords } from '../../engine/records/runs.ts';

/** Other things can end a wait too, such as a deploy. So a look is kept for only this many times as long as it took. */
const KEPT_FOR = 500;

interface Kept {
  seen: unknown;
  blockers: RunRef[];
  /** How the blockers stood before the look. */
  before?: string;
  until: number;
}

/** `blockersOf` gives a list for each thing that was looked at. A thing with no blocker may change at any time. */
export type Looks = <Seen>(
  name: string,
  look: () => Promise<Seen>,
  blockersOf: (seen: Seen) => RunRef[][],
) => Promise<Seen>;

export function keptLooks({ table, clock }: Pick<Reader, 'table' | 'clock'>): Looks {
  const kept = new LRUCache<string, Kept>({ max: 1_000 });

  async function standingOf(blockers: readonly RunRef[]): Promise<string> {
    const rows = await table.getMany(blockers.map((ref) => runRecords.keyOf(ref)));
    return blockers.map((ref, at) => `${runKey(ref)} ${rows[at]?.version ?? 0}`).join();
  }

  return async <Seen>(name: string, look: () => Promise<Seen>, blockersOf: (seen: Seen) => RunRef[][]) => {
    const last = kept.get(name);
    // Only what was read before a look shows that nothing has moved since.
    const before = last && (await standingOf(last.blockers));
    const began = clock.now();
    if (last && before === last.before && began < last.until) return last.seen as Seen;
    const seen = await look();
    const blockers = blockersOf(seen);
    if (blockers.length === 0 || blockers.some((some) => some.length === 0)) kept.delete(name);
    else
      kept.set(name, {
        seen,
        blockers: blockers.flat(),
        before,
        until: began + KEPT_FOR * (clock.now() - began),
      });
    return seen;
  };
}
