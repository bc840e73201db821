import { setTimeout as delay } from 'node:timers/promises';
import { isOver, type Progress } from '../../core/errand.ts';
import { countOf } from '../../core/words.ts';
import { errandRecords } from '../../engine/errands/errand-records.ts';
import { subjectNudgeOf } from '../../engine/nudges.ts';
import type { Host } from '../../runner/hosting/host.ts';

const POLL_MS = 20;
const PATIENCE_MS = 10_000;

/** Gives each of the DAG's callbacks its first try, and the retries that soon follow. The rest is for the next engine. */
export async function errandsRest(
  { engine }: Host,
  dag: string,
  signal: AbortSignal,
  onWait?: (words: string) => void,
): Promise<void> {
  const until = engine.clock.now() + PATIENCE_MS;
  const isAwaited = ({ state, at, failures, held }: Progress): boolean =>
    (failures === 0 && !held) || (engine.clock.now() < until && (state === 'sent' || at < until));
  for (; !signal.aborted; await delay(POLL_MS)) {
    const due = (await engine.table.due(Number.MAX_SAFE_INTEGER)).flatMap((key) => subjectNudgeOf(key) ?? []);
    const refs = due.flatMap(({ dag: about, subject }) =>
      about === dag && subject?.kind === 'errand' ? { dag, id: subject.id } : [],
    );
    const left = (await errandRecords.readMany(engine.table, refs))
      .flatMap((stored) => stored?.value.progress ?? [])
      .filter((progress) => !isOver(progress));
    if (left.some(isAwaited)) continue;
    if (left.length > 0)
      onWait?.(
        `${countOf(left.length, 'callback')} did not succeed, and the next engine will try again. See "millrace events".`,
      );
    return;
  }
}
