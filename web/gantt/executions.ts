/** A run is executed once for each request: by the schedule, and then by every clear, rerun or backfill. */
import type { Timeline, TimelineTask } from '../api/types.ts';

type Try = TimelineTask['tries'][number];

export interface Execution {
  request: string;
  origin: Try['origin'];
  askedAt: number;
}

/** The tries that one task had for one request. */
export interface Stint {
  task: TimelineTask;
  tries: Try[];
  /** When its rule let it begin. Until its first try was queued, it waited for a slot. */
  readyAt: number;
  queuedAt: number;
  /** Infinity while it goes on. */
  endedAt: number;
  /** The one whose end let it begin. */
  after?: Stint;
}

function queuedAtOf({ queuedAt, startedAt }: Try): number {
  return Date.parse(queuedAt ?? startedAt);
}

/** Oldest first. A run keeps the times of its first and its latest requests, and any other goes by its first try. */
export function executionsOf({ items, askedAt, createdAt }: Timeline): Execution[] {
  const all = items.flatMap(({ tries }) => tries).sort((a, b) => queuedAtOf(a) - queuedAtOf(b));
  const found = new Map<string, Execution>();
  for (const one of all) {
    const { request, origin } = one;
    const asked = askedAt[request] ?? (found.size === 0 ? createdAt : undefined);
    if (!found.has(request))
      found.set(request, { request, origin, askedAt: asked ? Date.parse(asked) : queuedAtOf(one) });
  }
  return [...found.values()];
}

/** For each task, its stints, oldest first. */
export function stintsOf({ items }: Timeline, executions: readonly Execution[]): Stint[][] {
  /** For each task, the stints whose ends were its own. */
  const ends: Stint[][] = [];
  function releaserOf({ after, afterAny }: TimelineTask, by: number): Stint | undefined {
    const ended = after
      .flatMap((parent) => ends[parent]?.findLast(({ endedAt }) => endedAt <= by) ?? [])
      .sort((a, b) => a.endedAt - b.endedAt);
    return ended.find(({ tries }) => afterAny?.includes(tries.at(-1)?.state ?? 'none')) ?? ended.at(-1);
  }

  function stintOf(task: TimelineTask, { request, askedAt }: Execution): Stint | undefined {
    const tries = task.tries.filter((one) => one.request === request);
    const [first, last] = [tries[0], tries.at(-1)];
    if (!first || !last) return undefined;
    const queuedAt = queuedAtOf(first);
    const releaser = releaserOf(task, queuedAt);
    const after = releaser && releaser.endedAt >= askedAt ? releaser : undefined;
    const readyAt = Math.min(after?.endedAt ?? askedAt, queuedAt);
    return {
      task,
      tries,
      readyAt,
      queuedAt,
      endedAt: last.endedAt ? Date.parse(last.endedAt) : Infinity,
      after,
    };
  }

  return items.map((task) => {
    const own = executions.flatMap((one) => stintOf(task, one) ?? []).sort((a, b) => a.queuedAt - b.queuedAt);
    // One with no try, such as a skipped one, ends when its parents do. Nothing waits for a shadow.
    const passesOn = own.length === 0 || task.shadow;
    ends.push(
      passesOn
        ? executions.flatMap((_, at) => releaserOf(task, executions[at + 1]?.askedAt ?? Infinity) ?? [])
        : own,
    );
    return own;
  });
}
