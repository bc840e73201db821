import type { ScheduledEvent, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Engine } from '../../engine/engine.ts';
import { mergeNudges, type Nudge, targetOf } from '../../engine/nudges.ts';
import { serveNudge, tick } from '../../engine/scheduler/tick.ts';
import { metricsLayout } from '../layout.ts';
import { emitCount, emitDuration } from '../report.ts';
import { serveGroups } from './sqs-batch.ts';

/** Serves the minute's tick, and nudges from both their queues. */
export function schedulerHandler(
  engine: Engine,
): (event: SQSEvent | ScheduledEvent) => Promise<SQSBatchResponse | undefined> {
  return async (event) => {
    if ('Records' in event) {
      return serveGroups(byTarget(event.Records), async (records) => {
        for (const nudge of mergeNudges(records.map(nudgeIn)).values()) await serveAndCount(engine, nudge);
      });
    }
    // A tick may be repeated or stale, so the time in the event is not used.
    const lag = await tick(engine);
    if (lag !== undefined) emitDuration(metricsLayout.schedulingLag, lag);
    emitCount(metricsLayout.ticks, 1);
    return undefined;
  };
}

/** Counts the result of a run that this very step ended. */
async function serveAndCount(engine: Engine, nudge: Nudge): Promise<void> {
  const began = engine.clock.now();
  const run = await serveNudge(engine, nudge);
  if (run?.endedAt === undefined || run.endedAt < began) return;
  if (run.state === 'success') emitCount(metricsLayout.runsSucceeded, 1);
  if (run.state === 'failed') emitCount(metricsLayout.runsFailed, 1);
}

function nudgeIn({ body }: SQSRecord): Nudge {
  return JSON.parse(body) as Nudge;
}

/** A message that cannot be read is a group of its own, and fails alone. */
function byTarget(records: readonly SQSRecord[]): Iterable<SQSRecord[]> {
  const groups = new Map<string, SQSRecord[]>();
  for (const record of records) {
    let target: string;
    try {
      target = targetOf(nudgeIn(record));
    } catch {
      target = record.messageId;
    }
    groups.set(target, [...(groups.get(target) ?? []), record]);
  }
  return groups.values();
}
