import { sumBy } from 'es-toolkit/math';
import type { Stint } from './executions.ts';

export interface CriticalPath {
  stints: Set<Stint>;
  length: number;
  /** How much of that was spent between being ready and starting. */
  waited: number;
}

/** The chain that set an execution's length: from the task that ended last, back by way of what let each begin. */
export function criticalPath(all: readonly Stint[], now: number): CriticalPath {
  const last = all.reduce<Stint | undefined>(
    (latest, one) => (!one.task.shadow && one.endedAt >= (latest?.endedAt ?? -Infinity) ? one : latest),
    undefined,
  );
  const chain: Stint[] = [];
  for (let stint = last; stint; stint = stint.after) chain.push(stint);
  const end = last?.endedAt === Infinity ? now : (last?.endedAt ?? 0);
  const queued = ({ queuedAt, startedAt }: Stint['tries'][number]): number =>
    Date.parse(startedAt) - Date.parse(queuedAt ?? startedAt);
  return {
    stints: new Set(chain),
    length: Math.max(end - (chain.at(-1)?.readyAt ?? 0), 0),
    waited: sumBy(chain, ({ readyAt, queuedAt, tries }) => queuedAt - readyAt + sumBy(tries, queued)),
  };
}
