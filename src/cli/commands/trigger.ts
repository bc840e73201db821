import type { NoteOption } from '../../engine/records/audit.ts';
import { connect } from '../connect.ts';
import { describeRun, NO_ENGINE } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { readJsonOption } from '../read-json.ts';
import { exitCodes, tell } from '../terminal.ts';

const EFFECTS = {
  start: '',
  join: '. It is at work already, and goes on.',
  rerun: '. It had ended, and all its tasks run again.',
};

export interface TriggerOptions extends NoteOption {
  date?: string;
  id?: string;
  conf?: string;
  dryRun?: boolean;
}

export async function trigger(
  invocation: Invocation,
  { date, id, note, dryRun, conf: typed }: TriggerOptions,
  dag: string,
): Promise<number> {
  const conf = readJsonOption('--conf', typed);
  const { operations, isServed } = await connect(invocation);
  const run = await operations.trigger({ dag, date, id, conf, note, dryRun });
  const lead = dryRun ? 'This would trigger' : 'Triggered';
  invocation.show(run, () => `${lead} ${run.dag} ${describeRun(run)}${EFFECTS[run.effect]}`);
  if (!dryRun && !isServed(run)) tell(NO_ENGINE);
  return exitCodes.done;
}
