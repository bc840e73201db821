import type { DeadlineSpec } from '../../core/spec.ts';
import { isRecord, readOptions, type Report } from './read-options.ts';
import { dueTime, flag, text } from './shapes.ts';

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
  return by && { by, ...rest };
}
