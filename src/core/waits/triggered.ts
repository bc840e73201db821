/** The run that a `d.trigger` starts. That run remembers who started it, in the same write, so it is started once. */
import type { Draft } from '../run/draft.ts';
import { rerunAll } from '../run/requests.ts';
import type { Request, Run, TriggerPass } from '../run/run.ts';
import { hasEnded } from '../run/status.ts';

/** Many runs may start one interval of another DAG in turn. Each has long seen its end before so many others have. */
const PASSES_REMEMBERED = 50;

function isSameTask(one: TriggerPass | undefined, other: TriggerPass): boolean {
  return one?.dag === other.dag && one.run === other.run && one.task === other.task;
}

/** Whether any pass of a trigger has started a run. */
export function wasStartedBy(run: Pick<Run, 'asked'> | undefined, by: TriggerPass): boolean {
  return run?.asked.triggeredBy?.some((one) => isSameTask(one, by)) ?? false;
}

/**
 * How a run stands to one pass of a trigger. It is `busy` while it runs for somebody else, as that may have begun before
 * the trigger's parents were done. What an earlier pass of the same task began is started over.
 */
export function standingOf(
  run: Pick<Run, 'asked' | 'status'> | undefined,
  by: TriggerPass,
): 'started' | 'busy' | 'free' {
  const passes = run?.asked.triggeredBy ?? [];
  if (passes.some((one) => isSameTask(one, by) && one.pass >= by.pass)) return 'started';
  return !run || hasEnded(run.status) || isSameTask(passes.at(-1), by) ? 'free' : 'busy';
}

/** Returns false, and changes nothing, unless the run is free for this pass. */
export function startForTrigger(draft: Draft, by: TriggerPass, request: Request, turn: number): boolean {
  const { run } = draft;
  if (standingOf({ asked: run.asked, status: draft.storedStatus }, by) !== 'free') return false;
  const others = run.asked.triggeredBy?.filter((one) => !isSameTask(one, by)) ?? [];
  run.asked.triggeredBy = [...others, by].slice(-PASSES_REMEMBERED);
  run.asked.turn = Math.max(run.asked.turn ?? 0, turn);
  run.request = request;
  rerunAll(draft, turn);
  return true;
}
