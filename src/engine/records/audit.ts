/** Who changed what. An entry is written before its change, so no change goes unrecorded. */
import type { AuditEntry } from '../../replies/history.ts';
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

/** Of a `conf` or a selection. Each try's record leads to all of its `conf`. */
export const AUDITED_CHARACTERS = 1_000;

export interface NoteOption {
  /** Why you make the change. It is kept in the audit log, and shown with what it changed. */
  note?: string;
}

/** What a person says of a change, and the key that its audit entry is to have. */
export interface Note {
  key: string;
  text: string;
}

export interface AuditedChange {
  note?: Note;
  action: string;
  details: Record<string, unknown>;
}

export const auditRecords = storeOf<string, Omit<AuditEntry, 'summary'>>((sort) => ({
  partition: partitions.audit,
  sort,
}));
