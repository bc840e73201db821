import type { TouchOptions } from '../../engine/commands/touch.ts';
import { connectWithConfig } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes } from '../terminal.ts';

export async function touch(invocation: Invocation, options: TouchOptions, dataset: string): Promise<number> {
  const { date, from, to, note } = options;
  const { operations } = await connectWithConfig(invocation);
  invocation.show(
    await operations.touch({ dataset, date, from, to, note }),
    (touched) =>
      `Recorded that ${touched.dataset} has changed for ${[...new Set([touched.from, touched.to])].join(' to ')}. "millrace stale" lists what was made from it.`,
  );
  return exitCodes.done;
}
