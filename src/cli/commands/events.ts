import { clip } from '../../core/words.ts';
import type { Delivery } from '../../engine/events/list-events.ts';
import { itemsOf } from '../../engine/page.ts';
import { connect } from '../connect.ts';
import { timeIn } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

function describeDelivery({ to, state, failures, reason }: Delivery): string {
  return `${to}: ${state}${reason === null ? '' : ` (failed ${failures}×: ${clip(oneLine(reason), 60)})`}`;
}

export async function events(invocation: Invocation, { limit }: { limit: number }): Promise<number> {
  const { operations } = await connect(invocation);
  invocation.show(await itemsOf(operations.listEvents, limit), (views) => {
    const rows = views.map(({ event: { at, type, dag, run, task, reason }, deliveries }) => [
      timeIn('UTC', at),
      type,
      [dag, run, task].filter(Boolean).join(' '),
      deliveries.map(describeDelivery).join(', '),
      clip(oneLine(reason ?? ''), 100),
    ]);
    return rows.length > 0
      ? table(['AT', 'EVENT', 'ABOUT', 'TOLD', 'REASON'], rows)
      : 'There is no event yet.';
  });
  return exitCodes.done;
}
