import { type Load, takesWork } from '../../core/scaling/roster.ts';
import type { Sender } from '../ports/queue.ts';
import type { Table } from '../ports/table.ts';
import { tiers, type Workload } from '../workloads.ts';
import { readRoster } from './worker-records.ts';

/** Sends work, and tells the scaler at once of any that meets an empty pool. Its tick sees to the rest. */
export function wakingScaler(work: Sender<Workload>, table: Table, scaler: Sender<Load>): Sender<Workload> {
  return {
    async send(messages) {
      await work.send(messages);
      const forWorkers = messages.filter(({ onWorkers }) => onWorkers);
      if (forWorkers.length === 0 || (await readRoster(table)).members.some(takesWork)) return;
      const background = forWorkers.filter(({ tier }) => tier === tiers.background).length;
      await scaler.send([{ key: 'scale', body: { all: forWorkers.length, background } }]);
    },
  };
}
