import type { Message } from './ports/queue.ts';

/** A hint that a run, or else a DAG, may have something to do. */
export interface Nudge {
  dag: string;
  run?: string;
  /** Tasks whose records have news. */
  tasks?: string[];
  /** The work queue has lost its messages, so every dispatch needs a look. */
  resend?: boolean;
}

/** Nudges with one target are served by one step. */
export function targetOf({ dag, run }: Pick<Nudge, 'dag' | 'run'>): string {
  return run === undefined ? dag : `${dag}/${run}`;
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
    const all = merged.get(targetOf(one)) ?? { dag: one.dag, run: one.run };
    if (one.tasks) (all.tasks ??= []).push(...one.tasks);
    if (one.resend) all.resend = true;
    merged.set(targetOf(one), all);
  }
  return merged;
}
