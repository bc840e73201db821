import type { Message } from './ports/queue.ts';
import type { Key } from './ports/table.ts';
import { type SubjectKind, subjectPartitions } from './records/keys.ts';

export interface Subject {
  kind: SubjectKind;
  id: string;
}

/** A hint that a run, a subject, or else a DAG may have something to do. */
export interface Nudge {
  dag: string;
  run?: string;
  subject?: Subject;
  /** Tasks whose records have news or, for a backfill, runs. */
  tasks?: string[];
  /** The work queue has lost its messages, so every dispatch needs a look. */
  resend?: boolean;
}

/** Nudges with one target are served by one step. */
export function targetOf({ dag, run, subject }: Pick<Nudge, 'dag' | 'run' | 'subject'>): string {
  if (subject) return `${dag}/${subject.kind}:${subject.id}`;
  return run === undefined ? dag : `${dag}/${run}`;
}

export function subjectKey({ dag, subject }: { dag: string; subject: Subject }): Key {
  return { partition: subjectPartitions[subject.kind], sort: `${dag}#${subject.id}` };
}

export function subjectNudgeOf({ partition, sort }: Key): Nudge | undefined {
  const kind = (Object.keys(subjectPartitions) as SubjectKind[]).find(
    (one) => subjectPartitions[one] === partition,
  );
  const split = sort.indexOf('#');
  return kind && { dag: sort.slice(0, split), subject: { kind, id: sort.slice(split + 1) } };
}

export function nudgeMessage(nudge: Nudge, delay = 0): Message<Nudge> {
  return {
    body: nudge,
    key: `${targetOf(nudge)}/${nudge.resend ? '*' : ''}${nudge.tasks?.join() ?? ''}`,
    delay,
  };
}

/** One nudge per target, with all the news for it. */
export function mergeNudges(nudges: Iterable<Nudge>, merged = new Map<string, Nudge>()): Map<string, Nudge> {
  for (const one of nudges) {
    const all = merged.get(targetOf(one)) ?? { dag: one.dag, run: one.run, subject: one.subject };
    if (one.tasks) (all.tasks ??= []).push(...one.tasks);
    if (one.resend) all.resend = true;
    merged.set(targetOf(one), all);
  }
  return merged;
}
