import { advanceErrand, afterFailure, isOver, type Progress } from '../../core/errand.ts';
import type { MillraceEvent } from '../../core/events.ts';
import { messageOf } from '../../core/input-error.ts';
import { limits } from '../../core/limits.ts';
import { untouchedTask } from '../../core/task-record.ts';
import { clip } from '../../core/words.ts';
import type { Engine } from '../engine.ts';
import { encode } from '../records/format.ts';
import { nextVersion } from '../records/store.ts';
import { taskRecords } from '../records/tasks.ts';
import { withLeaseChecked } from '../scheduler/check-lease.ts';
import { nudge, wakeAt } from '../send-nudge.ts';
import { workloadMessage } from '../workloads.ts';
import { errandNudge, errandRecords, taskRefOf } from './errand-records.ts';
import { type ErrandRef, errandTypes, errandWorkload } from './errand-types.ts';
import { holdBack } from './hold-back.ts';

export async function stepErrand(engine: Engine, ref: ErrandRef, resend: boolean): Promise<void> {
  const { table, clock, timing } = engine;
  for (;;) {
    const stored = await errandRecords.read(table, ref);
    if (!stored || isOver(stored.value.progress)) return;
    const { order, progress: before } = stored.value;
    const version = nextVersion(stored);
    let step: ReturnType<typeof advanceErrand>;
    const held = await holdBack(engine, ref, stored.value);
    if (held) step = { progress: held, send: false };
    else if (order.type === 'alert')
      step = { progress: await alert(engine, order.event, before), send: false };
    else {
      const known = await taskRecords.update(
        table,
        taskRefOf(ref),
        (record) => record && withLeaseChecked(engine, record),
      );
      const { tries } = errandTypes[order.type];
      step = advanceErrand(before, {
        now: clock.now(),
        version,
        timing,
        tries,
        record: known?.value ?? untouchedTask,
        resend,
      });
    }
    const { progress, send } = step;
    if (encode(progress) === encode(before)) return;
    const due = isOver(progress) ? undefined : progress.at;
    if (!(await errandRecords.write(table, ref, { value: { order, progress }, version, due }))) continue;

    await wakeAt(engine, errandNudge(ref), due);
    if (order.type === 'alert') return;
    const { fence, continues } = progress;
    if (send)
      await engine.work.send([
        workloadMessage(errandWorkload(order.type), {
          ...ref,
          ...order,
          fence,
          continues,
          queuedAt: clock.now(),
        }),
      ]);
    if (isOver(progress) && order.about) await nudge(engine, { dag: order.about.dag, run: order.about.run });
    return;
  }
}

/** An alert is never given up. */
async function alert({ alerts, clock }: Engine, event: MillraceEvent, progress: Progress): Promise<Progress> {
  if (progress.at > clock.now()) return progress;
  try {
    await alerts.publish(event);
    return { ...progress, state: 'done', reason: undefined };
  } catch (error) {
    return afterFailure(progress, clip(messageOf(error), limits.errorCharacters), clock.now(), Infinity);
  }
}
