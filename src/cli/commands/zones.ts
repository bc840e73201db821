import { InputError } from '../../core/input-error.ts';
import { itemsOf, pagesOf } from '../../engine/page.ts';
import { noSavings, type Savings } from '../../engine/spot/savings.ts';
import { connect } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, table } from '../terminal.ts';

const dollars = (amount: number, digits: number): string => `$${amount.toFixed(digits)}`;
const percent = (part: number, whole: number): string =>
  `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

export async function zones(
  invocation: Invocation,
  options: { type: string[]; workers?: number; driver?: string },
): Promise<number> {
  const { operations } = await connect(invocation);
  const types = options.type.join();
  const { items } = await operations.rankZones({ types, workers: options.workers, driver: options.driver });
  if (items.length === 0)
    throw new InputError(
      `No zone of the region has a spot price for ${[types, options.driver].filter(Boolean).join(' and ')}.`,
    );
  invocation.show(items, () => {
    const rows = items.map(({ zone, type, workers, price, meanPrice, short }) => [
      zone,
      `${workers} × ${type}`,
      dollars(price, 4),
      percent(meanPrice - price, meanPrice),
      short ? 'ran short lately' : '',
    ]);
    return table(['ZONE', 'WORKERS', 'AN HOUR', 'UNDER THE MEAN', ''], rows);
  });
  return exitCodes.done;
}

export async function savings(
  invocation: Invocation,
  { limit }: { limit: number },
  id: string | undefined,
): Promise<number> {
  const { operations } = await connect(invocation);
  const totals: Savings[] = [];
  for (const dag of id === undefined ? (await itemsOf(operations.listDags)).map((view) => view.dag) : [id]) {
    const total = noSavings(dag);
    for await (const page of pagesOf((cursor) =>
      operations.getSavings({ dag, cursor, limit: Math.min(limit - total.runs, 100) }),
    )) {
      for (const part of ['runs', 'tries', 'fallbacks', 'hours', 'cost', 'costAtMean', 'saved'] as const)
        total[part] += page[part];
      if (total.runs >= limit) break;
    }
    if (id !== undefined || total.tries + total.fallbacks > 0) totals.push(total);
  }
  invocation.show(totals, () => {
    const rows = totals.map(({ dag, runs, tries, fallbacks, cost, costAtMean, saved }) =>
      [
        dag,
        runs,
        tries,
        fallbacks,
        dollars(cost, 2),
        `${dollars(saved, 2)} (${percent(saved, costAtMean)})`,
      ].map(String),
    );
    return rows.length > 0
      ? table(['DAG', 'RUNS', 'CLUSTERS', 'FALLBACKS', 'COST', "SAVED ON THE ZONES' MEAN"], rows)
      : 'No cluster has been placed by price yet.';
  });
  return exitCodes.done;
}
