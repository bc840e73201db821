/** Which of one run's results stand on an input that has itself changed. `find-stale.ts` follows them downstream. */
import { taskAt } from '../../core/graph/graph.ts';
import { isSkippedDate } from '../../core/graph/skipped-dates.ts';
import { openDraft } from '../../core/run/draft.ts';
import type { Phase } from '../../core/run/phase.ts';
import { phaseAt } from '../../core/run/run.ts';
import { judgeOf } from '../../core/run/verdicts.ts';
import { versionOf } from '../../core/run/versions.ts';
import { isSuperseded } from '../../core/schedule/latest-only.ts';
import { runName } from '../../core/time/names.ts';
import type { History, KnownRun } from './history.ts';
import { inputReader, movedInput, type Because } from './inputs.ts';

/** Nothing that the run was made from decided these. */
const NEVER_STALE: readonly Phase[] = ['markedSkipped', 'skippedByDate', 'skippedAsOld', 'nothingToUndo'];

/** Its rule or a branch skipped it, so it has read nothing. */
export function wasRuledOut({ run }: KnownRun, task: number): boolean {
  return ['skippedByRule', 'skippedByBranch'].includes(phaseAt(run, task));
}

/** A task that has since failed or been cleared counts too, as what it made before is still out there. */
export function canBeStale({ dag, graph, run }: KnownRun, task: number, now: number): boolean {
  const [{ neverStale, latestOnly }, phase] = [taskAt(graph, task), phaseAt(run, task)];
  if (neverStale || versionOf(run, task, phase) === 0 || NEVER_STALE.includes(phase)) return false;
  if (latestOnly && run.interval && isSuperseded(run.interval, dag.state, graph.spec, now)) return false;
  return !isSkippedDate(graph.spec, run.date);
}

/** Parents first. */
export async function outdatedIn(history: History, known: KnownRun): Promise<Map<number, Because>> {
  const { run, graph } = known;
  const now = history.reader.clock.now();
  const inputsOf = inputReader(history, run, graph);
  const flagged = Object.keys(run.revisions?.outdated ?? {}).map(Number);
  const rules = flagged.length > 0 ? judgeOf(openDraft(run, graph, now, 0)) : undefined;
  const outdated = new Map<number, Because>();
  for (const task of [...new Set([...flagged, ...graph.withInputs])].sort((a, b) => a - b)) {
    if (!canBeStale(known, task, now)) continue;
    // A skip is out of date only if the task would now run.
    if (wasRuledOut(known, task) && (!flagged.includes(task) || rules?.start(task) !== 'run')) continue;
    const { by } = run.revisions?.outdated[task] ?? {};
    const because =
      by === undefined
        ? movedInput(await inputsOf(task), run.basis?.madeFrom[task])
        : { dag: run.dag, run: run.id, name: runName(run, graph.spec), task: graph.spec.tasks[by]?.id };
    if (because) outdated.set(task, because);
  }
  return outdated;
}
