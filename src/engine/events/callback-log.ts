import { NotFoundError } from '../../core/input-error.ts';
import { countOf } from '../../core/words.ts';
import { NO_DAG } from '../call.ts';
import type { Engine } from '../engine.ts';
import { taskRefOf } from '../errands/errand-records.ts';
import type { ErrandRef } from '../errands/errand-types.ts';
import { type LogText, readTryLog } from '../queries/logs.ts';
import { taskRecords } from '../records/tasks.ts';

export interface CallbackLogQuery {
  /** The `log` of one of an event's deliveries. */
  id: string;
  /** Default: the latest that has ended. */
  try?: number;
  chunk?: number;
}

export interface CallbackLog extends LogText {
  try: number;
  tries: number;
}

export function logIdOf({ dag, id }: ErrandRef): string {
  return dag === NO_DAG ? id : `${id}@${dag}`;
}

export async function readCallbackLog(engine: Engine, query: CallbackLogQuery): Promise<CallbackLog> {
  const [, id, dag = NO_DAG] = /^([\w-]{1,40})(?:@(.{1,250}))?$/u.exec(query.id.trim()) ?? [];
  const ref = id === undefined ? undefined : taskRefOf({ dag, id });
  const tries = (ref && (await taskRecords.read(engine.table, ref))?.value.tries) ?? [];
  if (!ref || tries.length === 0)
    throw new NotFoundError(`No callback has run as "${query.id}". "millrace events" lists them.`);
  const own =
    query.try === undefined
      ? (tries.findLast(({ outcome }) => outcome) ?? tries[0])
      : tries.find(({ number }) => number === query.try);
  if (!own) throw new NotFoundError(`That callback has had ${countOf(tries.length, 'try', 'tries')}.`);
  const text = await readTryLog(engine, { ref, number: own.number, own }, query.chunk ?? 0);
  return { try: own.number, tries: tries.length, ...text };
}
