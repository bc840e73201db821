/** A clear, a mark or a cancel is stored before it changes any run, so that no crash leaves it half done. */
import type { Payload } from '../base/payload.ts';
import type { StoredCode } from '../run/pins.ts';
import type { MarkState } from '../run/requests.ts';
import type { Run } from '../run/run.ts';
import { isIntervalKey } from '../time/timeline.ts';

export type Amend = 'clear' | 'cancel' | `mark ${MarkState}`;

export interface RangeRequest {
  id: string;
  /** See `DagState`. */
  turn: number;
  at: number;
  action: Amend;
  /** Which tasks it selects, as JSON. */
  selection: Payload;
  /** What was current when it was asked for. */
  code?: StoredCode;
  /** The key of its note: see `HasNotes`. */
  note?: string;
  /** Run ids: the range, and the first run that it may not have reached. */
  first: string;
  last: string;
  next: string;
  /** How many of the range's intervals it has reached, and how many there are. */
  done: number;
  total: number;
  /** Whoever asked is carrying it out. If nothing is heard of them by this time, the scheduler goes on with it. */
  leftUntil: number;
}

/** Whether the request has yet to reach a run. */
export function isAheadOf(
  { turn, next, last }: RangeRequest,
  id: string,
  run: Pick<Run, 'asked'> | undefined,
): boolean {
  const isInRange = id === next || (isIntervalKey(id) && isIntervalKey(next) && id > next && id <= last);
  return isInRange && (run?.asked.turn ?? 0) < turn;
}
