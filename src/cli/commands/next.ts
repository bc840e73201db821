import { comingRuns } from '../../engine/queries/dag-view.ts';
import { describeRun, timeIn } from '../describe.ts';
import { fromFile } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function next(
  invocation: Invocation,
  { count }: { count: number },
  id: string,
): Promise<number> {
  const dag = await fromFile(invocation, id);
  const { engine } = await invocation.workspace();
  invocation.show(await comingRuns(engine, dag, count), (coming) => {
    if (!dag.graph.spec.schedule) return `${dag.state.id} has no schedule. It runs only when asked.`;
    if (coming.length === 0) return `The schedule of ${dag.state.id} has reached its end.`;
    const rows = coming.map((run) => {
      const notes = [
        Date.parse(run.runsAt) <= engine.clock.now() && 'due now',
        run.skipped && 'skipped (skipDates)',
        dag.state.paused && 'paused',
      ];
      return [describeRun(run), timeIn(run.timezone, run.runsAt), notes.filter(Boolean).join(', ')];
    });
    return table(['INTERVAL', 'RUNS AT', ''], rows);
  });
  return exitCodes.done;
}
