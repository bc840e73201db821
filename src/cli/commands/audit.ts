import { itemsOf } from '../../engine/store/page.ts';
import { connect } from '../connect.ts';
import { timeIn } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

export async function audit(invocation: Invocation, { limit }: { limit: number }): Promise<number> {
  const { operations } = await connect(invocation);
  invocation.show(await itemsOf((page) => operations.listAudit(page), limit), (entries) => {
    const rows = entries.map(({ at, who, action, dag, summary, note }) => {
      const facts = [summary, note && `note: ${note}`].filter(Boolean);
      return [timeIn('UTC', at), oneLine(who), action, dag, oneLine(facts.join('; '))];
    });
    return rows.length > 0
      ? table(['AT', 'WHO', 'DID', 'DAG', 'DETAILS'], rows)
      : 'Nothing has been changed yet.';
  });
  return exitCodes.done;
}
