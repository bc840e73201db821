import { InputError } from './errors.ts';
import { withCommas } from './words.ts';

const KB = 1024;
const MB = 1024 * KB;

/** Every limit, with its reason. They hold everywhere, so that nothing works only on a laptop. */
export const limits = {
  /** A run keeps one character per task in a single record. */
  tasksPerDag: 20_000,
  /** A scheduler holds the whole graph in memory. */
  edgesPerDag: 200_000,
  /** Every change to a mapped task visits each slice of its items. */
  items: 100_000,
  /** A list that is written in a DAG's file is part of its graph, which every scheduler and runner loads. */
  fixedListBytes: 8 * MB,
  /** A slice keeps one character for each task of each of its items, as a run does for its tasks. */
  tasksPerMappedGroup: 80,
  /** A deploy reads every DAG's record. */
  dags: 5_000,
  /** A runner unpacks a whole release onto Lambda's disk of 10 GB, which tasks need too. */
  releaseBytes: 5 * 1024 * MB,
  /** One record holds the pools and connections of every project. */
  projects: 100,
  /** An id is part of a key, which DynamoDB caps at 1,024 bytes; a character takes up to four. */
  idCharacters: 250,
  /** An output passes through memory, whole. Data belongs in `ctx.publish`. */
  outputBytes: 64 * MB,
  /** A reply shows an output whole up to this size, and so fits Lambda's 6 MB. A larger one is read in pieces. */
  shownOutputBytes: MB,
  /** Every try of a run is handed its `conf`. */
  confBytes: 64 * KB,
  /** A DAG's page carries its conf's schema, as JSON Schema. */
  confSchemaBytes: 64 * KB,
  /** A runbook travels in the replies about its DAG or task. */
  docBytes: 32 * KB,
  /** A scheduler holds all the runbooks of a DAG in memory, with its graph. */
  docBytesPerDag: 4 * MB,
  /** A run that moves to a newer graph notes each task that was renamed. */
  renameBytes: 64 * KB,
  /** A note is kept in one entry of the audit log. */
  noteCharacters: 2_000,
  /** A run's or a backfill's record points to this many of its latest notes. The audit log has them all. */
  notesKept: 10,
  /** JSON is written by recursion, here and in the languages that read it. */
  jsonDepth: 100,
  /** One request lists the intervals that it selects. */
  intervalsPerRequest: 200_000,
  /** One step passes a touch on to the runs that read its dates, and to the DAGs that are scheduled on them. */
  datesPerTouch: 4_000,
  /** Of one dataset. A step takes them out of the inbox together, and the next run gets the rest. */
  updatesPerRun: 5_000,
  /** Each step of a DAG looks at the inbox of each. */
  datasetsPerSchedule: 100,
  /** A DAG's record lists the runs that hold a run slot. */
  activeRuns: 1_000,
  /** A run's record lists its active tasks. */
  activeTasks: 20_000,
  /** Each local slot is a process. */
  slots: 1_000,
  /** The scaler's record lists every worker. */
  workers: 500,
  /** Enough for a day of retries, one each minute and a half. */
  retries: 1_000,
  /** Tries lost in a row before a task fails: one that always brings its host down must end. */
  lostTries: 8,
  /** A task's record keeps this many of its latest tries, and so stays within `recordBytes`. */
  triesKept: 50,
  /** A try records this many of the times that it was called again: its first few, and its latest. */
  reschedulesKept: 48,
  /** What a try saves for its next call travels with each of them. */
  stateBytes: 64 * KB,
  /** The record of a pool of slots lists its holders. So a task must take at least a ten-thousandth of the pool. */
  sharesPerPool: 10_000,
  /** One call to EC2 asks for the prices of them all. */
  instanceTypes: 60,
  /** What a job notes of itself stays in each of its tries. */
  remoteBytes: 3 * KB,
  /** An error is kept in the task's record. The log has all of it. */
  errorCharacters: 1_000,
  /** A log keeps this much of its start, so that a task that floods it cannot fill the disk. */
  logHeadCharacters: 8 * MB,
  /** A log that was cut also keeps this much of its end, where the error usually is. */
  logTailCharacters: 64 * KB,
  /** Rules are judged by recursion. */
  ruleDepth: 16,
  /** A pattern is matched against every task id. */
  patternCharacters: 1_000,
  /** A backfill's record keeps the ids and patterns that it was asked for. */
  selectionBytes: 64 * KB,
  /** Ten years. It keeps every computed time a valid date. */
  durationMs: 3_650 * 86_400_000,
  /** DynamoDB's largest item. */
  recordBytes: 400 * KB,
} as const;

/** Words for an amount that is past its limit, or undefined if it is within. */
export function pastLimit(amount: number, limit: number, what: string): string | undefined {
  if (amount <= limit) return undefined;
  return `${withCommas(amount)} ${what} is more than the limit of ${withCommas(limit)}.`;
}

export function enforceLimit(amount: number, limit: number, what: string, fix: string): void {
  const excess = pastLimit(amount, limit, what);
  if (excess) throw new InputError(`${excess} ${fix}`);
}
