/** A nudge is a hint that a record's step may have something to do. One that is lost only costs time. */
import type { RunRef } from '../../core/run/run.ts';
import type { Message } from '../ports/queue.ts';
import type { ActionRef } from './action-workload.ts';
import { NO_DAG, type StepKind, type StepTarget } from './keys.ts';

export type Nudge = {
  /** The engine's queues have lost their messages, as at a restart, so nothing may be left to them. */
  restarted?: boolean;
} & (
  | (StepTarget<'run'> & { /** Those whose records have news. */ tasks?: string[]; generation?: number })
  | (StepTarget<'backfill'> & {
      /** Those that have news for it. With none, it looks at all. */ runs?: string[];
    })
  | StepTarget<Exclude<StepKind, 'run' | 'backfill'>>
);

export function dagNudge(dag: string): Nudge {
  return { kind: 'dag', dag, id: '' };
}

export function runNudge({ dag, run, generation }: RunRef, tasks?: string[]): Nudge {
  return { kind: 'run', dag, id: run, tasks, generation };
}

export function backfillNudge(id: string, runs?: string[]): Nudge {
  return { kind: 'backfill', dag: NO_DAG, id, runs };
}

export function poolNudge(name: string): Nudge {
  return { kind: 'pool', dag: NO_DAG, id: name };
}

export function actionNudge({ dag, id }: ActionRef): Nudge {
  return { kind: 'action', dag, id };
}

export function deadlinesNudge({ dag, run }: RunRef): Nudge {
  return { kind: 'deadlines', dag, id: run };
}

export function cursorNudge(dag: string): Nudge {
  return { kind: 'deadlineCursor', dag, id: '' };
}

export function changeNudge({ dag, id }: Pick<StepTarget, 'dag' | 'id'>): Nudge {
  return { kind: 'change', dag, id };
}

/** Nudges with one target are served by one step. */
export function nameOfTarget({ kind, dag, id }: StepTarget): string {
  return `${kind}/${dag}/${id}`;
}

function newsIn(nudge: Nudge): string[] | undefined {
  return nudge.kind === 'run' ? nudge.tasks : nudge.kind === 'backfill' ? nudge.runs : undefined;
}

export function nudgeMessage(nudge: Nudge, delay = 0): Message<Nudge> {
  return {
    body: nudge,
    key: `${nameOfTarget(nudge)}/${nudge.restarted ? '*' : ''}${newsIn(nudge)?.join() ?? ''}`,
    delay,
  };
}

/** One nudge for each target, with all the news for it. */
export function mergeNudges(nudges: Iterable<Nudge>, merged = new Map<string, Nudge>()): Map<string, Nudge> {
  for (const one of nudges) {
    const { kind, dag, id } = one;
    const all: Nudge = merged.get(nameOfTarget(one)) ?? { kind, dag, id };
    const news = newsIn(one);
    if (news && all.kind === 'run' && one.kind === 'run') {
      (all.tasks ??= []).push(...news);
      all.generation = one.generation;
    }
    if (news && all.kind === 'backfill') (all.runs ??= []).push(...news);
    if (one.restarted) all.restarted = true;
    merged.set(nameOfTarget(one), all);
  }
  return merged;
}
