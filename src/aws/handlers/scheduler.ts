import type { ScheduledEvent, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { groupBy } from 'es-toolkit/array';
import { hasEnded } from '../../core/run/status.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { recordTouch } from '../../engine/effects/record-touch.ts';
import { serveNudge, tick } from '../../engine/steps/tick.ts';
import { mergeNudges, nameOfTarget, type Nudge } from '../../engine/store/nudges.ts';
import { metricsLayout } from '../layout.ts';
import { dateOfObject, type ObjectEvent } from '../object-events.ts';
import { refreshSettings } from '../project-settings.ts';
import { emitCount, emitDuration } from '../report.ts';
import { serveGroups } from './sqs-batch.ts';

/** Serves the minute's tick, and nudges from both their queues, among which the events of buckets arrive. */
export function schedulerHandler(
  engine: Engine,
): (event: SQSEvent | ScheduledEvent) => Promise<SQSBatchResponse | undefined> {
  return async (event) => {
    // A run's step reads its records meanwhile, which takes one call out of the time between two tasks.
    const fresh = refreshSettings(engine);
    if ('Records' in event) {
      const served = serveGroups(byTarget(event.Records), async (records) => {
        for (const one of records.map(objectEventIn).filter((found) => found !== undefined)) {
          await fresh;
          const date = dateOfObject(one);
          await recordTouch(engine, one.touches, { first: date, last: date });
        }
        for (const nudge of mergeNudges(records.map(nudgeIn).filter(isKnown)).values())
          await serveAndCount(engine, nudge, fresh);
      });
      await Promise.allSettled([fresh]);
      return served;
    }
    await fresh;
    // A tick may be repeated or stale, so the time in the event is not used.
    const lag = await tick(engine);
    if (lag !== undefined) emitDuration(metricsLayout.schedulingLag, lag);
    emitCount(metricsLayout.ticks, 1);
    return undefined;
  };
}

/** Counts the result of a run that this very step ended. */
async function serveAndCount(engine: Engine, nudge: Nudge, fresh: Promise<unknown>): Promise<void> {
  const began = engine.clock.now();
  const { status } = (await serveNudge(engine, nudge, fresh)) ?? {};
  if (!status || !hasEnded(status) || status.endedAt < began) return;
  if (status.state === 'success') emitCount(metricsLayout.runsSucceeded, 1);
  if (status.state === 'failed') emitCount(metricsLayout.runsFailed, 1);
}

/** A nudge is only a hint, so one that an older release sent is dropped. The next tick makes up for it. */
function isKnown(nudge: Partial<Nudge>): boolean {
  return nudge.kind !== undefined;
}

function objectEventIn({ body }: SQSRecord): ObjectEvent | undefined {
  const message = JSON.parse(body) as ObjectEvent | Nudge;
  return 'touches' in message ? message : undefined;
}

function nudgeIn({ body }: SQSRecord): Nudge {
  return JSON.parse(body) as Nudge;
}

/** A bucket's event, or a message that cannot be read, is a group of its own, and fails alone. */
function byTarget(records: readonly SQSRecord[]): Iterable<SQSRecord[]> {
  const targetOf = (record: SQSRecord): string => {
    try {
      return objectEventIn(record) ? record.messageId : nameOfTarget(nudgeIn(record));
    } catch {
      return record.messageId;
    }
  };
  return Object.values(groupBy(records, targetOf));
}
