import { countOf, listOf } from '../../core/base/words.ts';
import { publicName, withItem } from '../../core/items/names.ts';
import { emptyPool, limitsOf, withoutLapsed, type ShareRequest } from '../../core/pools/pool.ts';
import { ownerOf } from '../../core/run/mapping.ts';
import type { RunRef } from '../../core/run/run.ts';
import { formatDuration } from '../../core/time/duration.ts';
import type { PoolView } from '../../replies/resources.ts';
import type { Reader } from '../context/engine.ts';
import { poolRecords } from '../records/pools.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { isoOrNull, namerOf } from './labels.ts';

const LISTED = 100;

export async function viewPool(reader: Reader, name: string): Promise<PoolView> {
  const { table, blobs } = reader;
  const limits = limitsOf(reader.settings, name, reader.clock.now());
  const { shares, line, slowUntil } = withoutLapsed(
    (await poolRecords.read(table, name))?.value ?? emptyPool,
    limits,
  );
  const nameOf = namerOf(reader);
  const users = async (all: readonly (RunRef & ShareRequest)[]): Promise<PoolView['holders']> => {
    const some = all.slice(0, LISTED);
    const runs = await runRecords.readMany(table, some);
    const named = some.map(async ({ dag, run, task, amount, background = false }, at) => {
      const found = runs[at]?.value;
      const spec = found && (await loadGraph(blobs, found.spec)).spec.tasks[task];
      return {
        dag,
        run: ownerOf(run),
        name: await nameOf({ dag, run: ownerOf(run) }),
        task: spec ? withItem(publicName(found, spec)) : '?',
        amount,
        background,
      };
    });
    return Promise.all(named);
  };
  return {
    name,
    size: limits.size,
    per: limits.per === undefined ? null : formatDuration(limits.per),
    used: shares.reduce((sum, { amount }) => sum + amount, 0),
    waiting: line.length,
    slowUntil: isoOrNull(slowUntil),
    holders: await users(shares.filter(({ merged }) => !merged)),
    line: await users(line),
  };
}

export function describePool({ name, size, per, used, waiting, slowUntil, holders }: PoolView): string {
  const by = listOf(
    holders.map(
      ({ dag, name, task, amount }) => `${dag} ${name} ${task}${amount === 1 ? '' : ` (${amount})`}`,
    ),
  );
  const state = slowUntil
    ? `a service asked for a pause until ${slowUntil}`
    : `${used} of ${size} ${per ? `were taken in the last ${per}` : 'are held'}${by && `, by ${by}`}`;
  return `It waits for the pool "${name}": ${state}. In line: ${countOf(waiting, 'run')}.`;
}
