import { phaseAt, type Run } from './run.ts';

const FEW_FLIGHTS = 500;
const FLIGHTS_PER_MS = 30;
const LONGEST_REST = 350;

/**
 * How many milliseconds a run should rest after a step. A step costs time for each flight, so thousands of
 * sensors would keep a shared scheduler busy. Only further checks are delayed: a run with other work out never rests.
 */
export function restAfter(run: Run): number {
  const { flights } = run;
  if (flights.length <= FEW_FLIGHTS) return 0;
  if (flights.some(({ task, continues }) => !continues && phaseAt(run, task) === 'dispatched')) return 0;
  return Math.min(Math.round(flights.length / FLIGHTS_PER_MS), LONGEST_REST);
}
