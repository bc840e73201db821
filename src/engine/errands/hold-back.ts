import { isOver, type Progress } from '../../core/errand.ts';
import { isResolving, type MillraceEvent } from '../../core/events.ts';
import { MINUTE, SECOND } from '../../core/time/duration.ts';
import type { Engine } from '../engine.ts';
import { matterIdOf } from '../events/raise.ts';
import { subjectKey } from '../nudges.ts';
import { type Errand, errandRecords } from './errand-records.ts';
import type { ErrandRef, Order } from './errand-types.ts';

const LONGEST_WAIT = 5 * MINUTE;

/**
 * Good news waits for the callbacks of earlier events on the same matter, or a late "failed" would reopen an alert
 * that "succeeded" had resolved. Resolves to the errand's progress, put off, if it must wait.
 */
export async function holdBack(
  { table, clock }: Engine,
  { dag }: ErrandRef,
  { order, progress }: Errand,
): Promise<Progress | undefined> {
  const event = eventOf(order);
  if (!event || !isResolving(event.type) || progress.fence > 0) return undefined;
  if (progress.at > clock.now()) return progress;
  const { partition, sort } = subjectKey({ dag, subject: { kind: 'errand', id: matterIdOf(event) } });
  const others = (await table.range({ partition, from: sort, to: `${sort}~` })).map(
    (row) => errandRecords.fromRow(row).value,
  );
  const isAhead = (other: Errand): boolean => {
    const earlier = eventOf(other.order);
    return (
      earlier !== undefined && !isResolving(earlier.type) && earlier.at <= event.at && !isOver(other.progress)
    );
  };
  if (!others.some(isAhead)) return undefined;
  const { held = 0 } = progress;
  return { ...progress, held: held + 1, at: clock.now() + Math.min(SECOND * 2 ** held, LONGEST_WAIT) };
}

function eventOf(order: Order): MillraceEvent | undefined {
  return order.type === 'callback' && order.call.kind === 'callback' ? order.call.event : undefined;
}
