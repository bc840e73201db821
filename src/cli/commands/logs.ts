import { setTimeout as delay } from 'node:timers/promises';
import { type LogQuery, readLog } from '../../engine/queries/logs.ts';
import { describeRun, NO_ENGINE } from '../describe.ts';
import { fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, printJson, tell } from '../terminal.ts';

const FOLLOW_MS = 200;

interface LogsOptions extends Pick<LogQuery, 'date' | 'id' | 'try'> {
  follow?: boolean;
}

export async function logs(
  invocation: Invocation,
  options: LogsOptions,
  id: string,
  task: string,
): Promise<number> {
  const { engine, presence } = await invocation.workspace();
  const dag = await fromState(invocation, id);
  const coming = options.follow;
  let page = await readLog(engine, dag, { ...options, task, coming });
  tell(
    `${page.dag} ${describeRun(page)}: ${page.task}, try ${page.try} of ${Math.max(page.tries, page.try)}`,
  );
  if (coming && page.status === 'live' && !presence.isServed(page)) tell(NO_ENGINE);
  let text = '';
  for (;;) {
    if (invocation.json) text += page.text;
    else process.stdout.write(page.text);
    if (page.status === 'ended' || (page.status === 'live' && !coming) || process.stdout.destroyed) break;
    if (page.status === 'live') await delay(FOLLOW_MS);
    page = await readLog(engine, dag, { id: page.run, task, try: page.try, chunk: page.next, coming });
  }
  if (invocation.json) printJson({ ...page, text, next: undefined });
  return exitCodes.done;
}
