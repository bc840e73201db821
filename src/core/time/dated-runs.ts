/**
 * In a DAG that has logical dates and no schedule, a run is named for its date as Airflow names it:
 * `manual__2024-03-05T00:00:00+00:00`. An id holds no colon or plus, so ours is `manual__2024-03-05T00.00.00Z`.
 */
const THEIRS = /^(manual__\d{4}-\d\d-\d\dT\d\d):(\d\d):(\d\d(?:\.\d+)?)\+00:00/;
const OURS = /^(manual__(\d{4}-\d\d-\d\dT\d\d))\.(\d\d)\.(\d\d(?:\.\d+)?)Z/;

export function datedRunId(instant: number): string {
  return runIdFor(`manual__${new Date(instant).toISOString().replace(/(\.000)?Z$/, '+00:00')}`);
}

/** Our id for one of Airflow's, which may be any text. */
export function runIdFor(theirs: string): string {
  return theirs.replace(THEIRS, '$1.$2.$3Z').replace(/[^\p{L}\p{M}\p{N}_.-]/gu, '.');
}

export function spelledOut(id: string): string {
  return id.replace(OURS, '$1:$3:$4+00:00');
}

export function instantOfRun(id: string): number | undefined {
  const instant = OURS.test(id) ? Date.parse(spelledOut(id).slice('manual__'.length)) : NaN;
  return Number.isNaN(instant) ? undefined : instant;
}
