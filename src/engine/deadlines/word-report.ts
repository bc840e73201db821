/** Puts a report into words: the blocking task and why, as `why` tells it. */
import type { DeadlineNotice } from '../../core/deadlines/armed.ts';
import { deadlinesOf, taskIdOf } from '../../core/deadlines/deadline.ts';
import type { Report } from '../../core/deadlines/review.ts';
import { explainAbsence } from '../../core/explain-absence.ts';
import { taskAt } from '../../core/graph.ts';
import { itemAt } from '../../core/item-at.ts';
import { limits } from '../../core/limits.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { localTime } from '../../core/time/zone.ts';
import { clip, listOf } from '../../core/words.ts';
import type { Engine } from '../engine.ts';
import { explainRun } from '../queries/why.ts';
import type { Survey } from './survey.ts';

export async function wordReport(engine: Engine, survey: Survey, report: Report): Promise<DeadlineNotice> {
  const { graph, armed, run } = survey;
  const deadline = itemAt(deadlinesOf(graph), report.deadline);
  const { time, deliveredAt, prospect, expected } = itemAt(survey.sightings, report.deadline);
  const own = taskIdOf(graph, deadline);
  const local = (instant: number): string => localTime(armed.interval.zone, instant);
  const notice = (task: string | undefined, ...sentences: string[]): DeadlineNotice => ({
    type: `deadline.${report.standing}`,
    deadline: report.deadline,
    at: report.at,
    task: own ?? task,
    reason: clip(sentences.join(' '), 2 * limits.errorCharacters),
  });
  const due = `${own ?? 'The run'} ${report.standing === 'at_risk' ? 'is' : 'was'} due by ${local(time)}`;

  if (deliveredAt !== undefined) {
    const last = own ?? run.lastEnd?.task ?? armed.blamed;
    const late = `${due}, and was done ${formatDuration(Math.max(deliveredAt - time, 0))} late, at ${local(deliveredAt)}.`;
    const task = report.standing === 'recovered' ? armed.blamed : last;
    return own === undefined && last ? notice(task, late, `Its last task was ${last}.`) : notice(task, late);
  }
  const [first, ...others] = survey.prospects.blockers(deadline);
  const foreseen = report.standing === 'at_risk' && prospect !== 'lost';
  return notice(
    first === undefined ? undefined : taskAt(graph, first).id,
    foreseen ? `${due}, and is expected at ${local(expected?.likely ?? time)}.` : `${due}.`,
    ...(first === undefined ? [] : [await whyBlocked(engine, survey, first)]),
    ...(survey.begun && others.length > 0
      ? [`Also in the way: ${listOf(others.map((task) => taskAt(graph, task).id))}.`]
      : []),
  );
}

async function whyBlocked(engine: Engine, survey: Survey, task: number): Promise<string> {
  const { dag, run, graph, armed, now } = survey;
  const { id, kind } = taskAt(graph, task);
  if (!survey.begun)
    return `${id} has not begun, as there is no run. ${explainAbsence(dag.state, dag.graph.spec, armed.interval, now)}`;
  const { state, reason } = await explainRun(engine, dag, run, id);
  // A sensor's check may be out at this very moment, and it is waiting all the same.
  const isWaiting = kind === 'sensor' && ['queued', 'running', 'waiting'].includes(state);
  return isWaiting
    ? `The sensor ${id} is still waiting. ${reason}`
    : `Blocked by ${id} (${state}): ${reason}`;
}
