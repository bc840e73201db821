/** The true reason that a task stands where it does, in words. */
import { limits } from '../base/limits.ts';
import { countOf, listOf } from '../base/words.ts';
import { parentsThrough, taskAt, type Graph } from '../graph/graph.ts';
import { idIn } from '../graph/renames.ts';
import { explainSkippedDate } from '../graph/skipped-dates.ts';
import { publicName, withItem } from '../items/names.ts';
import { openDraft } from '../run/draft.ts';
import { mappingOf } from '../run/mapping.ts';
import { FAILING_CHECK_PATIENCE, MISSING_CODE_PATIENCE } from '../run/outcomes.ts';
import { describeReplacer, type PastBlocker } from '../run/past.ts';
import { holdsRoom, isDone, stateOf } from '../run/phase.ts';
import { phaseAt, stoppedTaskId, type Run } from '../run/run.ts';
import { holdInScope, unfinishedInScope } from '../run/teardown.ts';
import { judgeOf, type Judge } from '../run/verdicts.ts';
import { reasonOf, type TaskRecord } from '../task/task-record.ts';
import { formatDuration } from '../time/duration.ts';
import { runName } from '../time/names.ts';
import { localTime } from '../time/zone.ts';

export interface ExplainFacts {
  run: Run;
  graph: Graph;
  heldByPast: ReadonlyMap<number, PastBlocker>;
  /** The names of the runs that hold the DAG's run slots. */
  holders: readonly string[];
  maxActiveRuns: number;
  now: number;
}

export interface Explainer {
  /** The tasks further up that are the root of this one's wait or fate. */
  causes(task: number): number[];
  /** `elsewhere` is a reason to wait that was found outside the run. */
  reason(task: number, record: TaskRecord, elsewhere?: string): string;
}

export function explainerOf(scene: ExplainFacts): Explainer {
  const { run, graph, now } = scene;
  const draft = openDraft(run, graph, now, 0);
  const rules = judgeOf(draft);
  const time = (instant: number): string => localTime(graph.spec.timezone, instant);
  const nameOf = (task: number): string => withItem(publicName(run, taskAt(graph, task)));
  const named = (tasks: readonly number[]): string => listOf(tasks.map(nameOf));

  function causes(task: number): number[] {
    const phase = phaseAt(run, task);
    const inScope = phase === 'pending' ? unfinishedInScope(draft, task) : [];
    if (inScope.length > 0) return inScope.filter((one) => phaseAt(run, one) !== 'pending');
    if (phase === 'pending')
      return roots(graph, task, rules, ['unfinished'], (one) => phaseAt(run, one) === 'pending');
    if (phase === 'skippedByRule') {
      const skips = roots(graph, task, rules, ['skipped'], (one) => phaseAt(run, one) === 'skippedByRule');
      return skips.filter((one) => phaseAt(run, one) === 'softFailed');
    }
    if (phase !== 'upstreamFailed') return [];
    return roots(
      graph,
      task,
      rules,
      ['failed', 'upstream_failed'],
      (one) =>
        phaseAt(run, one) === 'upstreamFailed' || (graph.scopes.of.has(one) && isDone(phaseAt(run, one))),
    );
  }

  function whyReady(task: number, elsewhere: string | undefined): string {
    const { id, shadow } = taskAt(graph, task);
    const blocker = scene.heldByPast.get(task);
    if (blocker) return whyHeld(blocker, id, graph);
    if (run.status.state === 'queued') return whyQueued(scene);
    const hold = holdInScope(draft, task);
    if (hold)
      return 'setup' in hold
        ? `It waits for its setup, ${named([hold.setup])}.`
        : `It waits for the try of ${hold.stopping} to stop.`;
    if (elsewhere) return elsewhere;
    if (run.revocations.some((one) => one.task === task)) return 'It waits for its earlier try to stop.';
    const active = run.active
      .filter((one) => holdsRoom(phaseAt(run, one.task)))
      .map((one) => taskAt(graph, one.task).id)
      .concat(run.revocations.map((one) => stoppedTaskId(one, graph)));
    if (run.changedByRequest || active.length === 0)
      return 'It may run, and waits for the scheduler to send it out.';
    if (run.slice) return 'It waits for room under maxActiveItems and maxActiveTasks.';
    const share = shadow ? ', of which shadows leave a part to production' : '';
    return `It waits for room: maxActiveTasks is ${graph.spec.maxActiveTasks}${share}, and the run has sent out ${listOf(active)}.`;
  }

  function reason(task: number, record: TaskRecord, elsewhere?: string): string {
    const spec = taskAt(graph, task);
    const rule = typeof spec.rule === 'string' ? `Its rule, ${spec.rule},` : 'Its custom rule';
    const latest = record.tries.at(-1);
    const outcome = latest?.outcome;
    const said = reasonOf(outcome);
    const activeTask = run.active.find((one) => one.task === task);
    switch (phaseAt(run, task)) {
      case 'none':
        if (run.slice) return 'It waits for its mapped task to begin.';
        return 'No request has asked for it in this run.';
      case 'pending':
        if (spec.teardown) {
          const parents = spec.after.filter((parent) => rules.seen(parent) === 'unfinished');
          return `It tears down ${named(spec.teardown)}, and waits for ${named([...new Set([...unfinishedInScope(draft, task), ...parents])])} to end.`;
        }
        return `${rule} waits for ${named(spec.after.filter((parent) => rules.seen(parent) === 'unfinished'))}.`;
      case 'ready':
      case 'checkDue':
        return whyReady(task, elsewhere);
      case 'dispatched':
        if (!latest || latest.fence !== activeTask?.fence)
          return elsewhere ?? 'It is queued, and waits for a free slot.';
        if (outcome)
          return `Try ${latest.number} has ended, and the scheduler has yet to take in its result.`;
        return `Try ${latest.number} has been running since ${time(latest.startedAt)}.`;
      case 'retrying': {
        const how = outcome?.kind === 'lost' ? 'was lost' : 'failed';
        return `Try ${latest?.number ?? 0} ${how}, and the next is due at ${time(activeTask?.at ?? now)}. ${said}`;
      }
      case 'waiting':
        return `${said || 'It is not ready yet.'} Its next check is at ${time(activeTask?.at ?? now)}.`;

      case 'remote':
        return `Its remote job is under way. ${said} The next check is at ${time(activeTask?.at ?? now)}.`.replace(
          '  ',
          ' ',
        );
      case 'awaitingRateLimit':
        return elsewhere ?? 'Its remote job waits for a rate pool.';
      case 'watching':
        return elsewhere ?? `It has been waiting since ${time(activeTask?.since ?? now)}.`;
      case 'mapping':
        return 'Its items are under way.';
      case 'badList':
        return mappingOf(run, spec.map)?.listMistake ?? 'It was given no list.';
      case 'itemsBlocked':
        return 'Failures earlier in its group have blocked more of its items than it tolerates.';
      case 'waitTimedOut':
      case 'softFailed':
        return `It timed out after waiting ${formatDuration(spec.waiting?.timeout ?? 0)}${spec.waiting?.softFail ? ', and softFail made that a skip' : ''}.`;
      case 'jobGivenUp':
        return (latest?.endedAt ?? now) - (latest?.startedAt ?? now) >= (spec.waiting?.timeout ?? 0)
          ? `Its remote job timed out after ${formatDuration(spec.waiting?.timeout ?? 0)}.`
          : `Every check of its remote job failed for ${formatDuration(FAILING_CHECK_PATIENCE)}. Its log has the errors.`;
      case 'succeeded':
        return `It succeeded at ${time(latest?.endedAt ?? now)}.`;
      case 'failed':
        if (spec.map !== undefined) return said;
        if (outcome?.kind !== 'lost') return `It failed on try ${latest?.number ?? 0}. ${said}`;
        return outcome.cause === 'missing'
          ? `It failed after ${formatDuration(MISSING_CODE_PATIENCE)} without its code. ${said} If it was renamed or removed, a clear of the failed tasks moves the run to the newest graph.`
          : `It failed after ${countOf(limits.lostTries, 'lost try', 'lost tries')} in a row. ${said}`;
      case 'outOfTime':
        return `It was stopped when the run reached its timeout of ${formatDuration(graph.spec.timeout ?? 0)}.`;
      case 'upstreamFailed': {
        const broken = causes(task);
        if (broken.length > 0) return `${rule} cannot be met, because ${named(broken)} did not succeed.`;
        return 'A task upstream had failed when its turn came. Clear it to have it judged again.';
      }
      case 'skippedItself':
        return `It skipped itself. ${said}`;
      case 'skippedByRule': {
        const parents = spec.after.map((parent) => `${nameOf(parent)} (${rules.seen(parent)})`);
        return `${rule} skipped it. Its parents: ${listOf(parents)}.`;
      }
      case 'skippedByBranch': {
        const branch = rules.passedOverBy(task);
        return `${branch === undefined ? 'A branch' : `The branch ${named([branch])}`} did not choose it.`;
      }
      case 'nothingToUndo':
        return `It had nothing to tear down, as ${named(spec.teardown ?? [])} never began.`;
      case 'skippedByDate':
        return explainSkippedDate(graph.spec, run.date);
      case 'skippedAsOld':
        return 'It is latestOnly, and a later interval had ended when its turn came.';
      case 'cancelled':
        return 'The run was cancelled.';
      case 'cancelledByTimeout':
        return 'The run reached its timeout before this task began.';
      case 'markedSuccess':
      case 'markedFailed':
      case 'markedSkipped':
        return `It was marked ${stateOf(phaseAt(run, task))}.`;
    }
  }

  return { causes, reason };
}

/** Follows parents that look a certain way, through those that only pass it on, to where it began. */
function roots(
  graph: Graph,
  task: number,
  rules: Judge,
  looks: readonly string[],
  passesOn: (task: number) => boolean,
): number[] {
  const matches = (one: number): boolean => looks.includes(rules.seen(one));
  const relays = (one: number): boolean =>
    matches(one) && (passesOn(one) || taskAt(graph, one).shadow === true);
  return parentsThrough(graph, task, relays).filter(matches);
}

function whyHeld({ id: run, earlier, replacedBy, passed }: PastBlocker, id: string, graph: Graph): string {
  const lead = `It depends on the past${passed.length > 0 ? `, looks past ${countOf(passed.length, 'skip')}` : ''}`;
  if (!earlier) return `${lead}, and the previous interval has no run. Run or mark that one (--id ${run}).`;
  const state = stateOf(
    phaseAt(earlier.run, earlier.graph.indexOf.get(idIn(earlier.graph, id, graph)) ?? -1),
  );
  const standing = state === 'queued' ? 'has not ended' : `is ${state === 'none' ? 'not asked for' : state}`;
  return `${lead}, and in the run of ${runName(earlier.run, earlier.graph.spec)} it ${replacedBy ? describeReplacer(replacedBy) : standing}.`;
}

export function whyQueued({
  holders,
  maxActiveRuns,
}: Pick<ExplainFacts, 'holders' | 'maxActiveRuns'>): string {
  if (holders.length < maxActiveRuns) return 'The run waits for the scheduler to start it.';
  return `The run waits for a slot: maxActiveRuns is ${maxActiveRuns}, held by ${listOf(holders)}.`;
}
