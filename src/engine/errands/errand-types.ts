/** The types of errand. A new one needs an entry here and code for its call, and no edit to a queue or an executor. */
import type { MillraceEvent } from '../../core/events.ts';
import type { Payload } from '../../core/payload.ts';
import { MINUTE, SECOND } from '../../core/time/duration.ts';
import type { Call } from '../call.ts';
import type { TaskWork } from '../task-workload.ts';
import { tiers, type WorkloadType } from '../workloads.ts';

export const errandTypes = {
  callback: { tries: 10, timeout: 30 * SECOND },
  'connection-test': { tries: 1, timeout: 30 * SECOND },
  'remote-cancel': { tries: 10, timeout: MINUTE },
} as const;
export type ErrandType = keyof typeof errandTypes;

export interface ErrandRef {
  /** The DAG that it is about, or `NO_DAG`. */
  dag: string;
  id: string;
}

export interface RunnerErrand {
  type: ErrandType;
  call: Call;
  onWorkers?: boolean;
  /** The try whose context the call gets. */
  about?: TaskWork & { try: number; state?: Payload };
}

/** An alert needs no user code, so the scheduler sends it itself. */
export type Order = RunnerErrand | { type: 'alert'; event: MillraceEvent };

export interface ErrandWork extends ErrandRef, RunnerErrand {
  fence: number;
  queuedAt: number;
  continues?: boolean;
}

export function errandWorkload(name: ErrandType): WorkloadType<ErrandWork> {
  return {
    name,
    version: 1,
    key: ({ dag, id, fence }) => `${dag}/${id}/${fence}`,
    tier: () => tiers.callback,
    rank: () => 0,
    onWorkers: ({ onWorkers }) => onWorkers ?? false,
  };
}
