/** What two typed dates select. Each mistake is laid at the end that it belongs to, as a form needs. */
import { InputError } from '../../core/input-error.ts';
import { itemAt } from '../../core/item-at.ts';
import { parseMoment } from '../../core/time/moment.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';
import { requireEnded, selectTargets } from '../run-selection.ts';

export interface RangeCheck {
  /** Those that have ended. */
  intervals: number;
  mistakes: { from?: string; to?: string };
}

export function checkRange({ clock }: Engine, dag: KnownDag, from: string, to: string): RangeCheck {
  const mistakes: RangeCheck['mistakes'] = {};
  function attempt<T>(end: 'from' | 'to', read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      mistakes[end] = error.message;
      return undefined;
    }
  }
  const ends = [attempt('from', () => parseMoment(from)), attempt('to', () => parseMoment(to))];
  const targets = ends.every(Boolean) ? attempt('to', () => selectTargets(dag, { from, to })) : undefined;
  if (targets) attempt('from', () => requireEnded(dag, itemAt(targets, 0), clock.now()));
  const ended = targets?.filter(({ interval }) => interval && interval.end <= clock.now());
  return { intervals: ended?.length ?? 0, mistakes };
}
