/** What each part of the engine may touch. */
import type { Timing } from '../../core/base/timing.ts';
import type { Settings } from '../../core/graph/settings.ts';
import type { Alerts } from '../ports/alerts.ts';
import type { BlobReader, Blobs } from '../ports/blobs.ts';
import type { Clock } from '../ports/clock.ts';
import type { Launcher } from '../ports/launcher.ts';
import type { Mailer } from '../ports/mailer.ts';
import type { Owners } from '../ports/owners.ts';
import type { Sender, WorkRoute } from '../ports/queue.ts';
import type { Spot } from '../ports/spot.ts';
import type { Table, TableReader } from '../ports/table.ts';
import type { Nudge } from '../store/nudges.ts';
import type { Workload } from '../store/workloads.ts';

/** All that it takes to read runs, and so what a runner has too. */
export type RunReader = Pick<Reader, 'table' | 'blobs' | 'clock'>;

/** For queries and previews, which can change nothing. */
export interface Reader {
  table: TableReader;
  blobs: BlobReader;
  clock: Clock;
  settings: Settings;
  timing: Timing;
  /** The slots that backfills may fill on a route, given some borrowed workers. */
  backfillSlots: (route: WorkRoute, borrowed: number) => number;
  newId: () => string;
}

/** All that it takes to change a record. */
export interface Writer {
  table: Table;
  clock: Clock;
  timing: Timing;
  /** From 0 up to 1. */
  random: () => number;
}

/** For runners, which write only their tasks' records, logs and outputs. */
export interface RunnerContext extends Writer {
  blobs: Blobs;
  nudges: Sender<Nudge>;
  spot: Spot;
  /** With none, all email goes by SMTP. */
  mailer?: Mailer;
  settings: Settings;
}

/** For steps and commands. */
export interface Engine extends Omit<Reader, keyof RunnerContext>, RunnerContext {
  work: Sender<Workload>;
  /** Whether some executor runs a type of work on a route. */
  supports(type: string, route: WorkRoute): boolean;
  /** The scheduler has one where each backfill has a driver of its own. Otherwise it drives them itself. */
  launcher?: Launcher;
  owners: Owners;
  alerts: Alerts;
  /** Where events link to. */
  consoleUrl?: string;
  /** Record routine events though no callback wants them, as a simulation does. */
  recordsRoutine?: boolean;
  /** Whether it opens runs for schedules. `millrace run` serves only what people have asked for. */
  schedules: boolean;
  /** Who is asking, as the audit log names them. */
  actor: string;
}
