import { isAboutConf, readConf } from '../actions/conf.ts';
import { call, CallError, isPassing } from '../api/call.ts';
import type { Dag } from '../api/types.ts';
import type { Draft, Mistakes } from './draft.ts';
import { hasIntervals } from '../time/schedule.ts';

function asMistake(error: unknown): string {
  if (isPassing(error)) throw error;
  return (error as Error).message;
}

export function countMistake(typed: string): string | undefined {
  return /^\s*\d*\s*$/.test(typed) ? undefined : 'Give a whole number.';
}

function whyNot({ dag, schedule, absent }: Dag): string | undefined {
  return hasIntervals({ schedule })
    ? absent
    : `${dag} ${schedule ? 'runs once' : 'has no schedule'}, so it has no intervals to backfill.`;
}

/** Every mistake at once, each under its field. The server judges all that it can, so its rules are not repeated here. */
export async function findMistakes(draft: Draft): Promise<Mistakes> {
  const dag = draft.dag.trim();
  const mistakes: Mistakes = {
    conf: readConf(draft.conf).mistake,
    maxRuns: countMistake(draft.maxRuns),
    workers: countMistake(draft.workers),
    dag: dag ? await call('getDag', { dag }).then(whyNot, asMistake) : 'Choose a DAG.',
  };
  if (mistakes.dag) return mistakes;
  const [range, ofTasks] = await Promise.all([
    call('checkRange', { dag, from: draft.from, to: draft.to }),
    call('matchTasks', { dag, tasks: draft.tasks.trim() || undefined }).then(() => undefined, asMistake),
  ]);
  return {
    ...mistakes,
    from: draft.from.trim() ? range.mistakes.from : 'Give the date of the first interval.',
    to: draft.to.trim() ? range.mistakes.to : 'Give the date of the last interval.',
    tasks: ofTasks,
  };
}

/** The field that a refusal of the preview speaks of. */
export function fieldOf(error: Error): keyof Draft | undefined {
  if (error instanceof CallError && error.about === 'maxRuns') return 'maxRuns';
  return isAboutConf(error) ? 'conf' : undefined;
}
