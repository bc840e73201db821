import { trigger as request } from '../../engine/requests/trigger.ts';
import { describeRun, NO_ENGINE } from '../describe.ts';
import { fromFile } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { readConf } from '../read-conf.ts';
import { exitCodes, tell } from '../terminal.ts';

interface TriggerOptions {
  date?: string;
  id?: string;
  conf?: string;
}

export async function trigger(
  invocation: Invocation,
  { date, id, conf: typed }: TriggerOptions,
  dag: string,
): Promise<number> {
  const conf = readConf(typed);
  const { engine, presence } = await invocation.workspace();
  const run = await request(engine, await fromFile(invocation, dag), { date, id, conf });
  invocation.show(run, () => `Triggered ${run.dag} ${describeRun(run)}`);
  if (!presence.isServed(run)) tell(NO_ENGINE);
  return exitCodes.done;
}
