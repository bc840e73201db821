import { itemAt } from '../../core/base/item-at.ts';
import { runKey } from '../../core/run/run.ts';
import type { Amend } from '../../core/schedule/range-request.ts';
import type { Amendment, TaskTally } from '../../replies/parts.ts';
import type { Reader } from '../context/engine.ts';
import { leftStaleBy, leftStaleOf } from '../queries/stale.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import type { Touched } from '../reads/preview-request.ts';
import { idsWithin, pagesOf } from '../store/page.ts';

export function amendmentOf(
  dag: string,
  state: Amendment['state'],
  touched: readonly Touched[],
  progress?: Amendment['progress'],
  next?: string,
): Amendment {
  const freed = touched.flatMap((one) => one.freed);
  return {
    state,
    dag,
    runs: touched.map(({ label, tasks }) => ({ ...label, taskInstances: tasks.length })),
    tasks: idsWithin(new Set(touched.flatMap(({ tasks }) => tasks))),
    taskInstances: touched.reduce((sum, { tasks }) => sum + tasks.length, 0),
    ...(freed.length > 0 && { freed: { tasks: idsWithin(new Set(freed)), taskInstances: freed.length } }),
    releases: [...new Set(touched.flatMap(({ releases }) => releases))],
    ...(next !== undefined && { progress, next }),
  };
}

/** Sends a request for every page of its selection, and adds them up. */
export async function wholeAmendment(request: (cursor?: string) => Promise<Amendment>): Promise<Amendment> {
  const pages: Amendment[] = [];
  for await (const page of pagesOf(request)) pages.push(page);
  const { state, token, dag } = itemAt(pages, pages.length - 1);
  const stale = staleAfterAll(dag, pages);
  const freed = pages.flatMap((page) => page.freed ?? []);
  return {
    state,
    ...(token && { token }),
    dag,
    ...(stale && { stale }),
    runs: pages.flatMap(({ runs }) => runs),
    ...tallyOf(pages),
    ...(freed.length > 0 && { freed: tallyOf(freed) }),
    releases: [...new Set(pages.flatMap(({ releases }) => releases))],
  };
}

function tallyOf(parts: readonly TaskTally[]): TaskTally {
  return {
    tasks: [...new Set(parts.flatMap(({ tasks }) => tasks))],
    taskInstances: parts.reduce((sum, { taskInstances }) => sum + taskInstances, 0),
  };
}

/** Pages can share a dependent, and one page may run again what another would leave stale. */
function staleAfterAll(dag: string, pages: readonly Amendment[]): Amendment['stale'] {
  if (pages.length === 1) return pages[0]?.stale;
  const pageOfRun = new Map(pages.flatMap((page) => page.runs.map((run) => [runKey(run), page])));
  const byRun = new Map<string, NonNullable<Amendment['stale']>['runs'][number]>();
  for (const page of pages) {
    for (const run of page.stale?.runs ?? []) {
      const other = pageOfRun.get(runKey(run));
      const own = run.tasks.filter((task) => other === page || !other?.tasks.includes(task));
      const tasks = [...new Set([...(byRun.get(runKey(run))?.tasks ?? []), ...own])];
      if (tasks.length > 0) byRun.set(runKey(run), { ...run, tasks });
    }
  }
  const more = pages.some(({ stale }) => stale?.more);
  return byRun.size > 0 ? leftStaleOf(dag, [...byRun.values()], more) : undefined;
}

/** The same amendment, with what it leaves stale. */
export async function withStale(
  reader: Reader,
  dag: KnownDag,
  action: Amend,
  touched: readonly Touched[],
  amendment: Amendment,
): Promise<Amendment> {
  if (action === 'cancel' || action === 'mark failed') return amendment;
  const stale = await leftStaleBy(reader, dag, touched);
  return stale.taskInstances > 0 ? { ...amendment, stale } : amendment;
}
