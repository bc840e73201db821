/** Runs, tasks and figures in words. */
import type { BackfillState } from '../core/backfills/backfill.ts';
import { clip, countOf } from '../core/base/words.ts';
import { describeCounts, describeItems } from '../core/explain/counts.ts';
import { withItem } from '../core/items/names.ts';
import type { TaskState } from '../core/run/phase.ts';
import type { RunState } from '../core/run/status.ts';
import { formatDuration } from '../core/time/duration.ts';
import { describeInterval } from '../core/time/names.ts';
import { localTime } from '../core/time/zone.ts';
import type { NoteView, RunLabel, RunSummary } from '../replies/parts.ts';
import type { Explanation, RunView, TaskView } from '../replies/runs.ts';
import { oneLine, paint, table } from './terminal.ts';

/** A larger run lists only the tasks that need a look. */
export const TASKS_LISTED = 60;

export const NO_ENGINE = 'No engine is running for it: start "millrace dev", or use "millrace run".';

type State = TaskState | RunState | BackfillState;

const COLOURS: Partial<Record<State, 'green' | 'red' | 'yellow' | 'cyan'>> = {
  success: 'green',
  failed: 'red',
  upstream_failed: 'yellow',
  retrying: 'yellow',
  cancelled: 'yellow',
  partial: 'yellow',
  running: 'cyan',
};

export function stateWord(state: State): string {
  return paint(COLOURS[state] ?? 'dim', state);
}

export function timeIn(zone: string, iso: string): string {
  return localTime(zone, Date.parse(iso));
}

/** A run's name, with both ends of its interval if it has one. */
export function describeRun({ name, interval, timezone: zone }: RunLabel): string {
  if (!interval) return name;
  return describeInterval({ start: Date.parse(interval.start), end: Date.parse(interval.end), zone }, name);
}

export function took({ startedAt, endedAt }: { startedAt: string | null; endedAt: string | null }): string {
  return startedAt && endedAt ? formatDuration(Date.parse(endedAt) - Date.parse(startedAt)) : '';
}

export function dollars(amount: number, digits: number): string {
  return `$${amount.toFixed(digits)}`;
}

export function percent(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

export function describeNotes(zone: string, notes: readonly (NoteView | undefined)[] = []): string[] {
  return notes
    .filter((one) => one !== undefined)
    .map(({ at, who, action, note }) =>
      oneLine(`Note from ${who} (${action}, ${timeIn(zone, at)}): ${note}`),
    );
}

/** A mapped task's counts say more than the start of its output would. */
function resultOf({ items, reason, output, outputBytes }: TaskView): string {
  if (items) return reason ? `${describeItems(items)}. ${reason}` : describeItems(items);
  if (outputBytes !== undefined) return `${countOf(outputBytes, 'byte')} of output. See "millrace output".`;
  return reason ?? (output === undefined ? '' : JSON.stringify(output));
}

/** A task with its cell of the table in place of its output. */
type BriefTask = Omit<TaskView, 'output'> & { result: string };
export type BriefRun = Omit<RunView, 'tasks'> & { tasks: Record<string, BriefTask> };

export function briefTask(task: TaskView): BriefTask {
  // It is copied, as a mere slice would keep the whole output in memory.
  const result = structuredClone(clip(oneLine(resultOf(task)), 100));
  return Object.assign({ ...task, result }, { output: undefined });
}

export function describeTasks(run: BriefRun, most = Infinity): string {
  const all = Object.entries(run.tasks);
  const listed =
    all.length <= most
      ? all
      : all.filter(([, task]) => task.state === 'failed' || task.items?.failed).slice(0, most);
  const rows = listed.map(([id, task]) => [
    task.shadow ? `${id} (shadow)` : id,
    [stateWord(task.state), task.marked && 'marked', task.stale && paint('yellow', 'stale')]
      .filter(Boolean)
      .join(', '),
    String(task.tries),
    took(task),
    task.result,
  ]);
  const ending = `${took(run) && ` in ${took(run)}`}${run.timedOut ? ': it reached its timeout' : ''}`;
  const counts: RunSummary['counts'] = {};
  for (const [, { state }] of all) counts[state] = (counts[state] ?? 0) + 1;
  return [
    ...(rows.length > 0 ? [table(['TASK', 'STATE', 'TRIES', 'TOOK', 'RESULT'], rows), ''] : []),
    `${run.dag} ${describeRun(run)}: ${stateWord(run.state)}${ending} (${describeCounts(counts)})`,
    ...describeNotes(run.timezone, run.notes),
  ].join('\n');
}

export function describeExplanation(explanation: Explanation): string {
  const { dag, task, item, state, reason, causes } = explanation;
  return [
    `${[dag, describeRun(explanation), task && withItem({ task, item })].filter(Boolean).join(' ')}: ${state === 'none' ? 'not run' : stateWord(state)}`,
    oneLine(reason),
    ...causes.map(
      (cause) =>
        `  ${[cause.dag, cause.name, withItem(cause)].filter(Boolean).join(' ')} (${stateWord(cause.state)}): ${oneLine(cause.reason)}`,
    ),
    ...describeNotes(explanation.timezone, explanation.notes),
  ].join('\n');
}
