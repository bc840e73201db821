/** The form's text. It lives in the address, so a reload, a step back or a new sign-in loses none of it. */
import { useEffect, useState } from 'react';
import { readConf } from '../actions/conf.ts';
import type { Input } from '../api/types.ts';
import { setParameters } from '../shell/address.ts';

const FIELDS = [
  'dag',
  'from',
  'to',
  'tasks',
  'ignoreDependencies',
  'downstream',
  'rerun',
  'existing',
  'conf',
  'maxRuns',
  'workers',
] as const;

/** Longer text stays with the tab, as API Gateway refuses a long address. */
const LONGEST_IN_ADDRESS = 1_000;
const KEPT = '…';

export type Draft = Record<(typeof FIELDS)[number], string>;
export type Mistakes = Partial<Draft>;

function restore(): Draft {
  const query = new URLSearchParams(location.search);
  const textOf = (field: string): string | null =>
    query.get(field) === KEPT ? sessionStorage.getItem(`backfill ${field}`) : query.get(field);
  return Object.fromEntries(FIELDS.map((field) => [field, textOf(field) ?? ''])) as Draft;
}

function save(draft: Draft): void {
  const long = FIELDS.filter((field) => encodeURIComponent(draft[field]).length > LONGEST_IN_ADDRESS);
  for (const field of long) sessionStorage.setItem(`backfill ${field}`, draft[field]);
  setParameters({ ...draft, ...Object.fromEntries(long.map((field) => [field, KEPT])) });
}

export function useDraft(): [Draft, (change: Partial<Draft>) => void] {
  const [draft, setDraft] = useState(restore);
  useEffect(() => save(draft), [draft]);
  return [draft, (change) => setDraft((before) => ({ ...before, ...change }))];
}

export function capacityOf({ maxRuns, workers }: Draft): { maxRuns?: number; workers?: number } {
  const numberOf = (text: string): number | undefined => (text.trim() ? Number(text) : undefined);
  return { maxRuns: numberOf(maxRuns), workers: numberOf(workers) };
}

export function requestOf(draft: Draft): Input<'previewBackfill'> {
  return {
    dag: draft.dag.trim(),
    from: draft.from,
    to: draft.to,
    tasks: draft.tasks.trim() || undefined,
    ignoreDependencies: draft.ignoreDependencies !== '',
    downstream: draft.downstream !== '',
    rerun: draft.rerun !== '',
    existing: draft.existing !== '',
    conf: readConf(draft.conf).conf,
    ...capacityOf(draft),
  };
}
