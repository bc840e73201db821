import { viewRunPage, wholeRun } from '../engine/queries/run-view.ts';
import { readRun, type OneRun } from '../engine/reads/select-runs.ts';
import type { RunPage } from '../replies/runs.ts';
import type { Connection } from './connect.ts';
import { type BriefRun, briefTask, describeTasks } from './describe.ts';
import type { Invocation } from './invocation.ts';
import { print, printPiece } from './terminal.ts';

/**
 * Prints a run with all its tasks, or in words at `most` so many. Together their outputs may not fit in memory, so each is let go
 * once its page is read. One that is too large for a reply is loaded only for --json, and only from the state folder.
 */
export async function showRun(
  { json }: Invocation,
  { operations, local }: Connection,
  which: OneRun & { dag: string },
  most?: number,
): Promise<BriefRun> {
  const run = json && local && (await readRun(local.engine, await local.dags.deployed(which.dag), which));
  const view = await wholeRun(async (cursor) => {
    const page = await (run
      ? viewRunPage(local.engine, run, cursor, Infinity)
      : operations.getRun({ ...which, cursor }));
    if (json) await printPiece(pieceOf(page, cursor === undefined));
    const tasks = Object.entries(page.tasks).map(([id, task]) => [id, briefTask(task)] as const);
    return { ...page, tasks: Object.fromEntries(tasks) };
  });
  if (!json) print(describeTasks(view, most));
  return view;
}

/** Joined, the pieces are one line of JSON. */
function pieceOf({ tasks, next, ...head }: RunPage, isFirst: boolean): string {
  const entries = JSON.stringify(tasks).slice(1, -1);
  const opening = isFirst ? `${JSON.stringify(head).slice(0, -1)},"tasks":{` : ',';
  return `${opening}${entries}${next === undefined ? '}}\n' : ''}`;
}
