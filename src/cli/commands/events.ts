import type { Operations } from '../../api/operations.ts';
import { InputError } from '../../core/base/errors.ts';
import { clip } from '../../core/base/words.ts';
import { describeSubject } from '../../core/graph/events.ts';
import type { EventFilter } from '../../engine/queries/list-events.ts';
import { itemsOf } from '../../engine/store/page.ts';
import type { CallbackLog, Delivery } from '../../replies/history.ts';
import { connect } from '../connect.ts';
import { timeIn } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

function describeDelivery({ to, state, failures, reason }: Delivery): string {
  return `${to}: ${state}${reason === null ? '' : ` (failed ${failures}×: ${clip(oneLine(reason), 60)})`}`;
}

async function wholeLog(operations: Operations, id: string): Promise<CallbackLog> {
  let log = await operations.getCallbackLog({ id });
  while (log.status === 'more') {
    const page = await operations.getCallbackLog({ id, try: log.try, chunk: log.next });
    log = { ...page, text: log.text + page.text };
  }
  return log;
}

export async function events(
  invocation: Invocation,
  { limit, log, dag, type, failing }: EventFilter & { limit: number; log?: string },
): Promise<number> {
  const { operations } = await connect(invocation);
  const isFiltered = (dag ?? type ?? failing) !== undefined;
  if (log !== undefined) {
    if (isFiltered) throw new InputError('--log prints one log, so it takes no filter.');
    invocation.show(await wholeLog(operations, log), ({ text }) => text.trimEnd() || 'It logged nothing.');
    return exitCodes.done;
  }
  invocation.show(
    await itemsOf((page) => operations.listEvents({ ...page, dag, type, failing }), limit),
    (views) => {
      const rows = views.map(({ event, deliveries }) => [
        timeIn('UTC', event.at),
        event.type,
        describeSubject(event),
        deliveries.map(describeDelivery).join(', '),
        clip(oneLine(event.reason ?? ''), 100),
      ]);
      if (rows.length === 0) return isFiltered ? 'No event matches.' : 'There is no event yet.';
      const failed = views.flatMap((view) => view.deliveries).filter((one) => one.log && one.reason !== null);
      return [
        table(['AT', 'EVENT', 'ABOUT', 'TOLD', 'REASON'], rows),
        ...failed.map((one) => `A callback failed. Its log: millrace events --log ${one.log ?? ''}`),
      ].join('\n');
    },
  );
  return exitCodes.done;
}
