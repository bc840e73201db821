import { listOf } from '../../core/base/words.ts';
import { itemsOf, PAGE_SIZES } from '../../engine/store/page.ts';
import { connectWithConfig } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

export async function pools(invocation: Invocation): Promise<number> {
  const { operations } = await connectWithConfig(invocation);
  invocation.show(await itemsOf(operations.listPools), (views) => {
    const rows = views.map(({ name, size, per, used, waiting, waitingTasks, holders }) => [
      name,
      `${used} of ${size}${per ? ` per ${per}` : ''}`,
      String(waiting),
      `${waitingTasks}${waiting > PAGE_SIZES.usual ? '+' : ''}`,
      listOf(
        holders.map((one) => `${one.dag} ${one.name} ${one.task}`),
        3,
      ),
    ]);
    return rows.length > 0
      ? table(['POOL', 'USED', 'RUNS IN LINE', 'TASKS IN LINE', 'HOLDERS'], rows)
      : 'The config has no pool.';
  });
  return exitCodes.done;
}
