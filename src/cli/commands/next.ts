import { listOf } from '../../core/base/words.ts';
import { itemsOf } from '../../engine/store/page.ts';
import { connect } from '../connect.ts';
import { describeRun, timeIn } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function next(
  invocation: Invocation,
  { count }: { count: number },
  dag: string,
): Promise<number> {
  const { operations } = await connect(invocation);
  const coming = await itemsOf((page) => operations.listComing({ dag, ...page }), count);
  const view = await operations.getDag({ dag });
  invocation.show(coming, () => {
    if (coming.length === 0 && view.schedule === null)
      return `${view.dag} has no schedule. It runs only when asked.`;
    if (coming.length === 0 && view.schedule === '@once')
      return `${view.dag} runs once, and that run has begun.`;
    if (view.schedule?.startsWith('on ')) return `${view.dag} runs ${view.schedule}, and not at set times.`;
    if (coming.length === 0) return `The schedule of ${view.dag} has reached its end.`;
    const hasDeadlines = coming.some((run) => run.deadlines.length > 0);
    const rows = coming.map((run) => {
      const notes = [
        Date.parse(run.runsAt) <= Date.now() && 'due now',
        run.skipped && 'skipped (skipDates or skipDays)',
        view.paused && 'paused',
      ];
      const deadlines = run.deadlines.map(
        ({ task, at }) => timeIn(run.timezone, at) + (task === null ? '' : ` (${task})`),
      );
      return [
        describeRun(run),
        timeIn(run.timezone, run.runsAt),
        ...(hasDeadlines ? [listOf(deadlines, 3)] : []),
        notes.filter(Boolean).join(', '),
      ];
    });
    return table(['INTERVAL', 'RUNS AT', ...(hasDeadlines ? ['DEADLINE'] : []), ''], rows);
  });
  return exitCodes.done;
}
