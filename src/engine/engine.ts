import type { Settings } from '../core/settings.ts';
import type { Timing } from '../core/timing.ts';
import type { Nudge } from './nudges.ts';
import type { Alerts } from './ports/alerts.ts';
import type { Blobs } from './ports/blobs.ts';
import type { Clock } from './ports/clock.ts';
import type { Owners } from './ports/owners.ts';
import type { Sender } from './ports/queue.ts';
import type { Spot } from './ports/spot.ts';
import type { Table } from './ports/table.ts';
import type { Workload } from './workloads.ts';

/** All that a use case may touch. */
export interface Engine {
  table: Table;
  blobs: Blobs;
  clock: Clock;
  nudges: Sender<Nudge>;
  work: Sender<Workload>;
  /** Whether some executor has declared that it runs a type of work, on Lambda or else on workers. */
  supports(type: string, onWorkers: boolean): boolean;
  /** The slots that backfills may fill, on the worker pool or elsewhere, given some borrowed workers. */
  backfillSlots: (onWorkers: boolean, borrowed: number) => number;
  /** Where each backfill has a driver of its own. Otherwise the scheduler drives them. */
  drivers?: { supervise(engine: Engine, backfill: string): Promise<void> };
  owners: Owners;
  alerts: Alerts;
  spot: Spot;
  settings: Settings;
  /** Where events link to. */
  consoleUrl?: string;
  /** Record routine events though no callback wants them, as a simulation does. */
  recordsRoutine?: boolean;
  timing: Timing;
  /** Whether it opens runs for schedules. `millrace run` serves only what people have asked for. */
  schedules: boolean;
  /** Who is asking, as the audit log names them. */
  actor: string;
  newId(): string;
}
