import type { Progress } from '../../core/errand.ts';
import { InputError } from '../../core/input-error.ts';
import type { Engine } from '../engine.ts';
import { type Nudge, subjectKey } from '../nudges.ts';
import { storeOf } from '../records/store.ts';
import type { TaskRef } from '../records/tasks.ts';
import { nudge } from '../send-nudge.ts';
import type { ErrandRef, Order } from './errand-types.ts';

export interface Errand {
  order: Order;
  progress: Progress;
}

export const errandRecords = storeOf<ErrandRef, Errand>(({ dag, id }) =>
  subjectKey({ dag, subject: { kind: 'errand', id } }),
);

/** An errand's tries and log are kept just as a task's are. No run's id holds a colon. */
export function taskRefOf({ dag, id }: ErrandRef): TaskRef {
  return { dag, run: `errand:${id}`, task: 'errand' };
}

export function errandNudge({ dag, id }: ErrandRef): Nudge {
  return { dag, subject: { kind: 'errand', id } };
}

/** Starts an errand, unless one with that id was started before. Resolves to its progress. */
export async function startErrand(engine: Engine, ref: ErrandRef, order: Order): Promise<Progress> {
  if (order.type !== 'alert' && !engine.supports(order.type, order.onWorkers ?? false)) {
    const where = order.onWorkers ? 'on workers' : 'here';
    throw new InputError(`No executor supports "${order.type}" work ${where}, so it was not queued.`);
  }
  const now = engine.clock.now();
  const progress: Progress = { state: 'resting', fence: 0, at: now, failures: 0 };
  const stored = await errandRecords.update(
    engine.table,
    ref,
    (known) => (known ? undefined : { order, progress }),
    now,
  );
  if (stored?.version === 1) await nudge(engine, errandNudge(ref));
  return stored?.value.progress ?? progress;
}
