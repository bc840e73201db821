import { itemAt } from '../../core/base/item-at.ts';
import type { Amendment } from '../../replies/parts.ts';
import type { Touched } from '../reads/preview-request.ts';
import { idsWithin, pagesOf } from '../store/page.ts';

export function amendmentOf(
  dag: string,
  state: Amendment['state'],
  touched: readonly Touched[],
  progress?: Amendment['progress'],
  next?: string,
): Amendment {
  return {
    state,
    dag,
    runs: touched.map(({ label, tasks }) => ({ ...label, taskInstances: tasks.length })),
    tasks: idsWithin(new Set(touched.flatMap(({ tasks }) => tasks))),
    taskInstances: touched.reduce((sum, { tasks }) => sum + tasks.length, 0),
    releases: [...new Set(touched.flatMap(({ releases }) => releases))],
    ...(next !== undefined && { progress, next }),
  };
}

/** Sends a request for every page of its selection, and adds them up. */
export async function wholeAmendment(request: (cursor?: string) => Promise<Amendment>): Promise<Amendment> {
  const pages: Amendment[] = [];
  for await (const page of pagesOf(request)) pages.push(page);
  const { state, dag } = itemAt(pages, 0);
  return {
    state,
    dag,
    runs: pages.flatMap(({ runs }) => runs),
    tasks: [...new Set(pages.flatMap(({ tasks }) => tasks))],
    taskInstances: pages.reduce((sum, { taskInstances }) => sum + taskInstances, 0),
    releases: [...new Set(pages.flatMap(({ releases }) => releases))],
  };
}
