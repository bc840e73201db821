import { concernsDeadlines } from '../../core/deadlines/armed.ts';
import type { Graph } from '../../core/graph/graph.ts';
import type { Changes } from '../../core/run/changes.ts';
import { refOf } from '../../core/run/run.ts';
import { isBlockedByPast } from '../../core/run/status.ts';
import { concernsRunSlots } from '../../core/schedule/run-slots.ts';
import { concernsSubscriber } from '../../core/waits/awaited.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { unlistFailure } from '../effects/list-failure.ts';
import { notifySubscribers } from '../effects/subscribe.ts';
import { backfillIdOf } from '../records/backfills.ts';
import { joinLine } from '../records/run-line.ts';
import { backfillNudge, dagNudge, deadlinesNudge } from '../store/nudges.ts';

/** Tells whoever depends on a run what its step has changed. All of it is a hint, which a later step can make up for. */
export async function notifyDependents(engine: Engine, changes: Changes, graph: Graph): Promise<void> {
  const { before, after: run } = changes;
  const ref = refOf(run);
  await unlistFailure(engine, before, run);
  if (run.status.state === 'queued') await joinLine(engine.table, run);
  // A driver of its own polls a backfill's runs.
  const backfill = changes.halted && !engine.launcher && run.backfill;
  // The run that triggered it may then have to give way.
  const trigger = changes.halted && isBlockedByPast(run.status) && run.asked.triggeredBy?.at(-1);
  const nudges = [
    concernsDeadlines(changes, graph) && deadlinesNudge(ref),
    concernsRunSlots(changes, graph) && dagNudge(run.dag),
    trigger && dagNudge(trigger.dag),
    backfill && backfillNudge(backfillIdOf(backfill.request.id), [run.id]),
  ];
  await nudge(engine, ...nudges.filter((one) => typeof one === 'object'));
  if (run.hasSubscribers && (changes.byRequest || changes.halted || before.phases !== run.phases))
    await notifySubscribers(engine, ref, (task) => concernsSubscriber(changes, graph, task));
}
