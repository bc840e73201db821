import type { Admitting, IntervalResult } from '../../../core/backfills/backfill.ts';
import type { Run, RunRef } from '../../../core/run/run.ts';

/** All that following a backfill needs to know of its plan, be that a range of one DAG's intervals or a refresh. */
export interface Course extends Admitting {
  refAt(position: number): RunRef;
  /** Each run must have begun before the next does. */
  beginsInOrder: boolean;
  /** Comes before a run begins. It may end the run's part at once, or put it off. */
  review(position: number, run: Run | undefined): Promise<IntervalResult | 'later' | undefined>;
  /** Resolves to the run as it then stands. It changes nothing in one that is not idle. */
  begin(position: number): Promise<Run | undefined>;
  /** Whether a run that has begun waits for an input that nothing is working on. */
  isStuck(run: Run): Promise<boolean>;
  /** The positions under way that the end of some others may have moved. */
  freedBy(results: readonly IntervalResult[]): number[];
}
