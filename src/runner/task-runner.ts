/** One try, from its message to its recorded outcome. */
import { findTask, type Graph, taskAt } from '../core/graph.ts';
import { messageOf } from '../core/input-error.ts';
import { itemAt } from '../core/item-at.ts';
import { limits } from '../core/limits.ts';
import type { Outcome, TryEnd } from '../core/task-record.ts';
import { formatDuration } from '../core/time/duration.ts';
import { clip, suggest } from '../core/words.ts';
import type { Engine } from '../engine/engine.ts';
import { nudge } from '../engine/send-nudge.ts';
import type { Cancel } from '../engine/ports/clock.ts';
import { loadJson, savePayload } from '../engine/records/payloads.ts';
import { loadGraph } from '../engine/records/specs.ts';
import type { TaskRef } from '../engine/records/tasks.ts';
import { type TaskWork, taskWorkload } from '../engine/task-workload.ts';
import { type FreeSlot, type Handler, handlerFor } from '../engine/workloads.ts';
import { claimTask, type HeldLease } from './lease.ts';
import { createMasker } from './masker.ts';
import type { Sandbox, TryResult } from './sandbox.ts';
import { openTryLog, type TryLog } from './try-log.ts';
import { clearLeftovers, type Resources, tryServices } from './try-services.ts';

/** Told of tries as they go, for a display. */
export interface TryWatcher {
  began?: (ref: TaskRef, tryNumber: number) => void;
  logged?: (ref: TaskRef, text: string) => void;
  ended?: (ref: TaskRef, tryNumber: number, outcome: Outcome) => void;
}

export interface RunnerOptions extends Resources {
  /** Names this process in the leases that it takes. */
  owner: string;
  sandbox: Sandbox;
  watcher?: TryWatcher;
  onError: (error: unknown) => void;
}

export interface TaskRunner {
  handler: Handler;
  interrupt(token: string): void;
  /** Stops every try, now and from now on, and hands its task back. */
  handBack(): void;
}

type Ending = Exclude<TryResult, { kind: 'succeeded' | 'skipped' }>;

const HANDED_BACK: Ending = { kind: 'lost', cause: 'stopped', reason: 'Its runner was stopped.' };

export function createTaskRunner(engine: Engine, options: RunnerOptions): TaskRunner {
  const { clock, blobs } = engine;
  const { owner, sandbox, watcher, onError } = options;
  // A warm process remembers secrets from try to try, so the masks last as long as the runner.
  const masker = createMasker();
  const running = new Map<string, { lease: HeldLease; stop(ending: Ending): void }>();
  let claims = 0;
  let handingBack = false;

  async function runTask(work: TaskWork, freeSlot: FreeSlot): Promise<void> {
    const graph = await loadGraph(blobs, work.spec);
    const conf = (await loadJson(blobs, work.request.conf)) ?? '{}';
    const token = `${owner}.${(claims++).toString(36)}`;
    const lease = await claimTask(engine, work, { owner, token, code: sandbox.codeVersion(work.dag) });
    if (!lease) return;

    const { tryNumber } = lease;
    watcher?.began?.(work, tryNumber);
    const log = openTryLog(engine, { ref: work, tryNumber, masker, echo: watcher?.logged, onError });
    let end: Pick<TryEnd, 'outcome' | 'output'>;
    try {
      end = await conclude(
        handingBack ? HANDED_BACK : await attempt({ work, graph, conf, token, lease, log }),
        work,
        graph,
      );
    } catch (error) {
      onError(error);
      end = {
        outcome: { kind: 'lost', cause: 'died', reason: cleaned(`Its runner failed: ${messageOf(error)}`) },
      };
    }
    const endedAt = clock.now();
    const logEnd = await log.close();
    // The next claim can then share a commit with this outcome.
    freeSlot();
    await lease.finish({ ...end, endedAt, logEnd });
    watcher?.ended?.(work, tryNumber, end.outcome);
    await nudge(engine, { dag: work.dag, run: work.run, tasks: [work.task] });
  }

  async function attempt({ work, graph, conf, token, lease, log }: Attempt): Promise<TryResult> {
    const { dag, task, run, interval, date } = work;
    const { timeout, shadow = false } = taskAt(graph, findTask(graph, task));
    let ending: Ending | undefined;
    let cancelTimeout: Cancel | undefined;
    const stop = (why: Ending): void => {
      if (!ending) started.stop((ending = why).reason);
    };
    const confirm = async (): Promise<void> => {
      if (!(await lease.confirm()) || ending)
        throw new Error('This try no longer owns its task, so it cannot publish.');
    };

    if (lease.tryNumber > 1) clearLeftovers(options, work);
    const { secrets, data, scratch } = options;
    const services = tryServices(engine, { secrets, data, scratch, work, graph, masker, confirm });
    const started = sandbox.start(
      { dag, task, run, try: lease.tryNumber, interval, date, conf, shadow },
      {
        services,
        log: (text) => {
          log.write(text);
        },
        began() {
          cancelTimeout = clock.after(timeout, () => {
            stop({ kind: 'failed', reason: `It timed out after ${formatDuration(timeout)}.` });
          });
        },
      },
    );
    running.set(token, { lease, stop });
    lease.keep((reason) => {
      stop({ kind: 'lost', cause: 'died', reason });
    });
    const result = await started.result;
    running.delete(token);
    cancelTimeout?.();
    services.release();
    if (ending) log.write(`${ending.reason}\n`);
    return ending ?? result;
  }

  function cleaned(reason: string): string {
    return clip(masker.text(reason), limits.errorCharacters);
  }

  async function conclude(
    result: TryResult,
    work: TaskWork,
    graph: Graph,
  ): Promise<Pick<TryEnd, 'outcome' | 'output'>> {
    if (result.kind !== 'succeeded') return { outcome: { ...result, reason: cleaned(result.reason) } };
    const { output, verified } = result;
    const task = findTask(graph, work.task);
    const chosen = taskAt(graph, task).kind === 'branch' ? chosenChildren(graph, task, output) : undefined;
    if (typeof chosen === 'string') return { outcome: { kind: 'failed', reason: cleaned(chosen) } };
    const stored =
      output === undefined ? undefined : await savePayload(blobs, 'outputs', masker.json(output));
    return { outcome: { kind: 'succeeded', verified, chosen }, output: stored };
  }

  return {
    handler: handlerFor(taskWorkload, runTask),
    interrupt: (token) => void running.get(token)?.lease.confirm().catch(onError),
    handBack() {
      handingBack = true;
      for (const one of running.values()) one.stop(HANDED_BACK);
    },
  };
}

interface Attempt {
  work: TaskWork;
  graph: Graph;
  conf: string;
  token: string;
  lease: HeldLease;
  log: TryLog;
}

/** The children that a branch's output names, or else what is wrong with it. */
function chosenChildren(graph: Graph, branch: number, output = '[]'): number[] | string {
  const children = new Map(itemAt(graph.children, branch).map((child) => [taskAt(graph, child).id, child]));
  const ids = [JSON.parse(output) as unknown].flat().map(String);
  const stray = ids.find((id) => !children.has(id));
  if (stray === undefined) return ids.flatMap((id) => children.get(id) ?? []);
  return `The branch chose "${stray}", which is not one of its direct children. ${suggest(stray, [...children.keys()])}`;
}
