/** From what a person typed to the runs that it names. Every command selects in this one way. */
import { InputError, NotFoundError } from '../../core/base/errors.ts';
import { idMistake, normalId } from '../../core/base/ids.ts';
import type { Run } from '../../core/run/run.ts';
import { lackOfIntervals } from '../../core/schedule/once.ts';
import { explainExpiry } from '../../core/schedule/retention.ts';
import { datedRunId } from '../../core/time/dated-runs.ts';
import { parseMoment, spanOf } from '../../core/time/moment.ts';
import { describeInterval, intervalName } from '../../core/time/names.ts';
import { selectOne, selectRange, type Calendar } from '../../core/time/select-intervals.ts';
import { intervalsFrom, isIntervalKey, keyAt, type Interval } from '../../core/time/timeline.ts';
import { localTime } from '../../core/time/zone.ts';
import type { Reader } from '../context/engine.ts';
import { collect, type Clock } from '../ports/clock.ts';
import { firstRunOf, runRecords } from '../records/runs.ts';
import type { KnownDag } from './known-dag.ts';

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
  const { datedBy, hasLogicalDates } = graph.spec;
  if (state.timeline.length > 0) return { timeline: state.timeline, datedBy, hasLogicalDates };
  throw new InputError(
    `${state.id} ${lackOfIntervals(graph.spec)}, so its runs have no dates. Name a run with --id.`,
  );
}

const ONLY_ONE = 'Give only one of --date, --id, and --from with --to.';

/** The run that a date or an id names, if either is given. */
export function selectTarget(dag: KnownDag, { date, id }: OneRun): Target | undefined {
  if (date !== undefined && id !== undefined) throw new InputError(ONLY_ONE);
  const { hasLogicalDates, timezone } = dag.graph.spec;
  if (date !== undefined && hasLogicalDates && dag.state.timeline.length === 0)
    return { run: datedRunId(spanOf(parseMoment(date), timezone).first) };
  if (date !== undefined) return targetAt(selectOne(calendarOf(dag), parseMoment(date)));
  return id === undefined ? undefined : targetNamed(dag, normalId(id));
}

/** The runs that a selection names, oldest first, or undefined if it is empty. */
export async function selectTargets(
  clock: Clock,
  dag: KnownDag,
  { from, to, ...one }: RunSelection,
): Promise<Target[] | undefined> {
  if (from === undefined && to === undefined) {
    const target = selectTarget(dag, one);
    return target && [target];
  }
  if ((one.date ?? one.id) !== undefined) throw new InputError(ONLY_ONE);
  if (from === undefined || to === undefined) throw new InputError('A range needs both --from and --to.');
  return collect(clock, selectRange(calendarOf(dag), parseMoment(from), parseMoment(to)), targetAt);
}

/** The runs from one id to another, both included. Two ids that differ are those of intervals. */
export function* targetsBetween(dag: KnownDag, first: string, last: string): Generator<Target> {
  const { interval } = targetNamed(dag, first);
  if (!interval) {
    yield { run: first };
    return;
  }
  for (const one of intervalsFrom(dag.state.timeline, interval)) {
    const target = targetAt(one);
    if (target.run > last) return;
    yield target;
  }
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
  return interval ? describeInterval(interval, intervalName(interval, graph.spec.datedBy)) : `"${run}"`;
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
  { table }: Reader,
  dag: KnownDag,
  target: Target | undefined,
): Promise<Run | undefined> {
  if (!target) return firstRunOf(table, dag.state.id, { newestFirst: true });
  return (await runRecords.read(table, { dag: dag.state.id, run: target.run }))?.value;
}

export async function readRun(reader: Reader, dag: KnownDag, selection: OneRun): Promise<Run> {
  const target = selectTarget(dag, selection);
  const run = await findRun(reader, dag, target);
  if (!run) throw noSuchRun(dag, target ? [target] : []);
  return run;
}
