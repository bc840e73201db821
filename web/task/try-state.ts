import type { TaskState, Try } from '../api/types.ts';

const STATES: Record<NonNullable<Try['outcome']>, TaskState> = {
  succeeded: 'success',
  failed: 'failed',
  skipped: 'skipped',
  lost: 'retrying',
  later: 'waiting',
  revoked: 'cancelled',
};

export function stateOfTry({ outcome }: Pick<Try, 'outcome'>): TaskState {
  return outcome ? STATES[outcome] : 'running';
}
