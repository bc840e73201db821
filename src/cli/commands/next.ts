import { itemsOf } from '../../engine/page.ts';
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
    if (coming.length === 0) return `The schedule of ${view.dag} has reached its end.`;
    const rows = coming.map((run) => {
      const notes = [
        Date.parse(run.runsAt) <= Date.now() && 'due now',
        run.skipped && 'skipped (skipDates)',
        view.paused && 'paused',
      ];
      return [describeRun(run), timeIn(run.timezone, run.runsAt), notes.filter(Boolean).join(', ')];
    });
    return table(['INTERVAL', 'RUNS AT', ''], rows);
  });
  return exitCodes.done;
}
