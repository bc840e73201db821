/** From what a person typed to the runs that it names. Every command selects in this one way. */
import { idMistake, normalId } from '../core/ids.ts';
import { InputError, NotFoundError } from '../core/input-error.ts';
import { explainExpiry } from '../core/retention.ts';
import type { Run } from '../core/run/run.ts';
import { parseMoment } from '../core/time/moment.ts';
import { type Calendar, describeInterval, selectOne, selectRange } from '../core/time/select-intervals.ts';
import { dateOf, type Interval, isIntervalKey, keyAt } from '../core/time/timeline.ts';
import { localTime } from '../core/time/zone.ts';
import type { Engine } from './engine.ts';
import type { KnownDag } from './known-dag.ts';
import { firstRunOf, runRecords } from './records/runs.ts';

export interface OneRun {
  /** A date or a time that names exactly one interval. */
  date?: string | Date;
  /** The id of a run. */
  id?: string;
}

export interface RunSelection extends OneRun {
  /** Every interval dated from one to the other, both included. */
  from?: string | Date;
  to?: string | Date;
}

/** A run that may not exist yet. */
export interface Target {
  run: string;
  interval?: Interval;
}

export function targetAt(interval: Interval): Target {
  return { run: keyAt(interval.start), interval };
}

function calendarOf({ state, graph }: KnownDag): Calendar {
  if (state.timeline.length > 0) return { timeline: state.timeline, datedBy: graph.spec.datedBy };
  throw new InputError(`${state.id} has no schedule, so its runs have no dates. Name a run with --id.`);
}

/** The runs that a selection names, oldest first, or undefined if it is empty. */
export function selectTargets(dag: KnownDag, { date, id, from, to }: RunSelection): Target[] | undefined {
  if ([date, id, from ?? to].filter((given) => given !== undefined).length > 1) {
    throw new InputError('Give only one of --date, --id, and --from with --to.');
  }
  if (date !== undefined) return [targetAt(selectOne(calendarOf(dag), parseMoment(date)))];
  if (id !== undefined) return [targetNamed(dag, normalId(id))];
  if (from === undefined && to === undefined) return undefined;
  if (from === undefined || to === undefined) throw new InputError('A range needs both --from and --to.');
  return selectRange(calendarOf(dag), parseMoment(from), parseMoment(to)).map(targetAt);
}

function targetNamed({ state }: KnownDag, id: string): Target {
  const mistake = idMistake(id);
  if (mistake) throw new InputError(mistake);
  if (!isIntervalKey(id)) return { run: id };
  if (state.timeline.length === 0)
    throw new InputError(`"${id}" is the form of an interval's id. Choose another.`);
  return targetAt(selectOne({ timeline: state.timeline, datedBy: 'start' }, parseMoment(id)));
}

function describeTarget({ graph }: KnownDag, { run, interval }: Target): string {
  return interval ? describeInterval(interval, dateOf(interval, graph.spec.datedBy)) : `"${run}"`;
}

export function requireEnded(dag: KnownDag, target: Target, now: number): void {
  const { interval } = target;
  if (!interval || interval.end <= now) return;
  throw new InputError(
    `The interval ${describeTarget(dag, target)} has not ended. It can run from ${localTime(interval.zone, interval.end)}.`,
  );
}

export function noSuchRun(dag: KnownDag, targets: readonly Target[]): NotFoundError {
  const [first, last] = [targets[0], targets.at(-1)].map((target) => target && describeTarget(dag, target));
  const which = !first ? 'yet' : first === last ? `for ${first}` : `from ${first} to ${last}`;
  const advice = explainExpiry(dag.state, targets[0]?.interval) ?? 'Start one with "millrace run".';
  return new NotFoundError(`${dag.state.id} has no run ${which}. ${advice}`);
}

/** The run that was named, or else the latest. */
export async function findRun(
  { table }: Engine,
  dag: KnownDag,
  target: Target | undefined,
): Promise<Run | undefined> {
  if (!target) return firstRunOf(table, dag.state.id, { newestFirst: true });
  return (await runRecords.read(table, { dag: dag.state.id, run: target.run }))?.value;
}

export async function readRun(engine: Engine, dag: KnownDag, selection: OneRun): Promise<Run> {
  const target = selectTargets(dag, selection)?.[0];
  const run = await findRun(engine, dag, target);
  if (!run) throw noSuchRun(dag, target ? [target] : []);
  return run;
}
