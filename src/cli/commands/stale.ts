import { countOf } from '../../core/base/words.ts';
import { runKey } from '../../core/run/run.ts';
import { describeRunsByDag } from '../../core/staleness/describe.ts';
import type { StaleSelection } from '../../engine/staleness/select-stale.ts';
import { itemsOf } from '../../engine/store/page.ts';
import { connect } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

const ROWS_LISTED = 200;

export async function stale(
  invocation: Invocation,
  { from, to }: StaleSelection,
  dag: string | undefined,
): Promise<number> {
  const { operations } = await connect(invocation);
  invocation.show(await itemsOf(({ cursor }) => operations.listStale({ dag, from, to, cursor })), (all) => {
    if (all.length === 0) return 'Nothing is stale.';
    const rows = all.slice(0, ROWS_LISTED).map((one) => [one.dag, one.name, one.task, one.reason]);
    const runs = [...new Map(all.map((one) => [runKey(one), one])).values()];
    return [
      table(['DAG', 'RUN', 'TASK', 'BECAUSE'], rows),
      ...(all.length > rows.length
        ? [`… and ${countOf(all.length - rows.length, 'more', 'more')}, which --json lists.`]
        : []),
      `Stale: ${describeRunsByDag(runs)}. "millrace refresh" repairs them.`,
    ].join('\n');
  });
  return exitCodes.done;
}
