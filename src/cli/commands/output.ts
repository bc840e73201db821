import { NotFoundError } from '../../core/base/errors.ts';
import { withItem } from '../../core/items/names.ts';
import type { OneRun } from '../../engine/reads/select-runs.ts';
import { connect } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes } from '../terminal.ts';

export async function output(
  invocation: Invocation,
  { date, id, item }: OneRun & { item?: number },
  dag: string,
  task: string,
): Promise<number> {
  const { operations } = await connect(invocation);
  let page = await operations.getOutputText({ dag, date, id, task, item });
  if (page.text === '')
    throw new NotFoundError(
      `In the run ${page.name}, ${withItem({ task, item })} has no output: it has not succeeded, or it returned nothing.`,
    );
  // Nothing is printed until all of it has been read, so that a failure leaves no half of a value.
  let { text } = page;
  while (page.next !== undefined) {
    page = await operations.getOutputText({ dag, id: page.run, task, item, cursor: page.next });
    text += page.text;
  }
  process.stdout.write(`${text}\n`);
  return exitCodes.done;
}
