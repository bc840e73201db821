import { endTry, type TaskRecord } from '../../core/task-record.ts';
import type { Engine } from '../engine.ts';

/** The record with its try ended as lost, if its owner has died or fallen silent. */
export function withLeaseChecked({ clock, owners }: Engine, record: TaskRecord): TaskRecord | undefined {
  const { lease } = record;
  const now = clock.now();
  if (!lease || (lease.until > now && !owners.isGone(lease.owner))) return undefined;
  const reason = 'The process that ran this try has ended or fallen silent.';
  return endTry(record, { outcome: { kind: 'lost', cause: 'died', reason }, endedAt: now });
}
