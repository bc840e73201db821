import type { Timing } from '../core/timing.ts';
import type { Nudge } from './nudges.ts';
import type { Blobs } from './ports/blobs.ts';
import type { Clock } from './ports/clock.ts';
import type { Owners } from './ports/owners.ts';
import type { Sender } from './ports/queue.ts';
import type { Table } from './ports/table.ts';
import type { Workload } from './workloads.ts';

/** All that a use case may touch. */
export interface Engine {
  table: Table;
  blobs: Blobs;
  clock: Clock;
  nudges: Sender<Nudge>;
  work: Sender<Workload>;
  owners: Owners;
  timing: Timing;
  /** Whether it opens runs for schedules. `millrace run` serves only what people have asked for. */
  schedules: boolean;
  /** Who is asking, as the audit log names them. */
  actor: string;
  newId(): string;
}
