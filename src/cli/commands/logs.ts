import { setTimeout as delay } from 'node:timers/promises';
import { withItem } from '../../core/items/names.ts';
import type { LogQuery } from '../../engine/queries/logs.ts';
import { connect } from '../connect.ts';
import { describeRun, NO_ENGINE } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, printJson, tell } from '../terminal.ts';

const FOLLOW_MS = { local: 200, remote: 2000 };

interface LogsOptions extends Pick<LogQuery, 'date' | 'id' | 'item' | 'try'> {
  follow?: boolean;
}

export async function logs(
  invocation: Invocation,
  options: LogsOptions,
  dag: string,
  task: string,
): Promise<number> {
  const { operations, isServed, local } = await connect(invocation);
  const coming = options.follow;
  let page = await operations.getLog({
    dag,
    task,
    date: options.date,
    id: options.id,
    item: options.item,
    try: options.try,
    coming,
  });
  tell(
    `${page.dag} ${describeRun(page)}: ${withItem(page)}, try ${page.try} of ${Math.max(page.tries, page.try)}${page.release ? `, release ${page.release}` : ''}`,
  );
  const { item } = page;
  if (item !== options.item) tell('Each of its items has a log. Choose another with --item.');
  if (coming && page.status === 'live' && !isServed(page)) tell(NO_ENGINE);
  let text = '';
  for (;;) {
    if (invocation.json) text += page.text;
    else process.stdout.write(page.text);
    if (page.status === 'ended' || (page.status === 'live' && !coming) || process.stdout.destroyed) break;
    if (page.status === 'live') await delay(local ? FOLLOW_MS.local : FOLLOW_MS.remote);
    page = await operations.getLog({
      dag,
      id: page.run,
      task,
      item,
      try: page.try,
      chunk: page.next,
      coming,
    });
  }
  if (invocation.json) printJson({ ...page, text, next: undefined });
  return exitCodes.done;
}
