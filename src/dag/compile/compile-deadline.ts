import type { DeadlineSpec } from '../../core/graph/spec.ts';
import { templateMistake } from '../airflow-templates.ts';
import { isRecord, readOptions, type Report } from './read-options.ts';
import { dueTime, flag, text } from './value-shapes.ts';

export function readDeadline(given: unknown, report: Report): DeadlineSpec | undefined {
  if (given === undefined) return undefined;
  const full = isRecord(given) ? given : { by: given };
  if (full.by === undefined) report('deadline: It needs "by", such as "19:30" or "2h".');
  const { by, ...rest } = readOptions(
    { by: dueTime, remediation: text, alarm: flag },
    full,
    report,
    'deadline.',
  );
  const stray = /\{\{.*?\}\}/.exec(rest.remediation ?? '')?.[0];
  if (stray && templateMistake(stray))
    report(`deadline.remediation: ${stray} is not filled in. Use {date}, {dag}, {task} or {run}.`);
  return by && { by, ...rest };
}
