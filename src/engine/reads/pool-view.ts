import { countOf, listOf } from '../../core/base/words.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { publicName, withItem } from '../../core/items/names.ts';
import { emptyPool, limitsOf, withoutLapsed, type ShareRequest } from '../../core/pools/pool.ts';
import { ownerOf } from '../../core/run/mapping.ts';
import { isBackground, phaseAt, type Run, type RunRef } from '../../core/run/run.ts';
import { formatDuration } from '../../core/time/duration.ts';
import type { PoolView } from '../../replies/resources.ts';
import type { Reader } from '../context/engine.ts';
import { poolRecords } from '../records/pools.ts';
import { runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { PAGE_SIZES } from '../store/page.ts';
import { isoOrNull, namerOf } from './labels.ts';

const LISTED = PAGE_SIZES.usual;

interface User extends RunRef, ShareRequest {
  found?: { run: Run; graph: Graph };
}

export async function viewPool(reader: Reader, name: string): Promise<PoolView> {
  const { table } = reader;
  const limits = limitsOf(reader.settings, name, reader.clock.now());
  const { shares, line, slowUntil } = withoutLapsed(
    (await poolRecords.read(table, name))?.value ?? emptyPool,
    limits,
  );
  const held = shares.filter(({ merged }) => !merged);
  const [holders, waiters] = [await withRuns(reader, held), await withRuns(reader, line)];
  const inLine = waiters.flatMap((first) => tasksInLine(first, name));
  const nameOf = namerOf(reader);
  const views = (all: readonly User[]): Promise<PoolView['holders']> =>
    Promise.all(
      all.slice(0, LISTED).map(async ({ dag, run, task, amount, background = false, found }) => {
        const spec = found?.graph.spec.tasks[task];
        const ref = { dag, run: ownerOf(run) };
        const id = found && spec ? withItem(publicName(found.run, spec)) : '?';
        return { ...ref, name: await nameOf(ref), task: id, amount, background };
      }),
    );
  return {
    name,
    size: limits.size,
    per: limits.per === undefined ? null : formatDuration(limits.per),
    used: shares.reduce((sum, { amount }) => sum + amount, 0),
    waiting: line.length,
    holding: held.length,
    waitingTasks: inLine.length,
    slowUntil: isoOrNull(slowUntil),
    holders: await views(holders),
    line: await views(inLine),
  };
}

async function withRuns({ table, blobs }: Reader, all: readonly User[]): Promise<User[]> {
  const some = all.slice(0, LISTED);
  const runs = await runRecords.readMany(table, some);
  return Promise.all(
    some.map(async (user, at) => {
      const run = runs[at]?.value;
      return { ...user, found: run && { run, graph: await loadGraph(blobs, run.spec) } };
    }),
  );
}

/** The line holds only the first of a run's tasks. The others that are ready stand behind it. */
function tasksInLine(first: User, pool: string): User[] {
  if (!first.found) return [first];
  const { run, graph } = first.found;
  const others = graph.spec.tasks.flatMap(({ pools }, task) => {
    const amount = pools?.[pool];
    const isReady = amount !== undefined && ['ready', 'checkDue'].includes(phaseAt(run, task));
    return isReady && task !== first.task
      ? { ...first, task, amount, background: isBackground(run, graph, task) }
      : [];
  });
  return [first, ...others];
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
