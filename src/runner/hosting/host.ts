/** A whole engine in one process: both queues in memory, the scheduler, and a runner with its slots. */
import { backgroundShare } from '../../core/background-share.ts';
import { restAfter } from '../../core/run/pace.ts';
import type { Run } from '../../core/run/run.ts';
import type { Engine } from '../../engine/engine.ts';
import { memoryQueue } from '../../engine/adapters/memory-queue.ts';
import type { Nudge } from '../../engine/nudges.ts';
import { sleep } from '../../engine/ports/clock.ts';
import type { Workload } from '../../engine/workloads.ts';
import { createExecutor } from './executor.ts';
import { handlersOf } from '../handlers.ts';
import { createNudgeServer } from './nudge-server.ts';
import { createRunner, type RunnerOptions } from '../runner.ts';

/** With this many workloads queued for each slot, no slot goes idle while results are gathered. */
const BACKLOG_PER_SLOT = 4;

export interface HostOptions extends RunnerOptions {
  slots: number;
  /** The part of the slots that background work may fill. Default: the config's. */
  backgroundShare?: number;
  serves?: (nudge: Nudge) => boolean;
  /** How long results may be gathered into one step, in milliseconds, while there is a backlog. */
  gatherFor?: number;
  onStep?: (run: Run) => void;
}

export interface Host {
  engine: Engine;
  isIdle(): boolean;
  /** Hands back every running task, and resolves once that is recorded. */
  stop(): Promise<void>;
}

export function createHost(
  base: Omit<Engine, 'nudges' | 'work' | 'supports' | 'backfillSlots'>,
  options: HostOptions,
): Host {
  const { slots, gatherFor, onError, serves = () => true } = options;
  const backfillShare = options.backgroundShare ?? base.settings.backfillShare;
  const nudges = memoryQueue<Nudge>(base.clock);
  const work = memoryQueue<Workload>(base.clock);
  const interrupt = (token: string): void => {
    runner.interrupt(token);
  };
  const engine: Engine = {
    ...base,
    nudges,
    work,
    backfillSlots: () => Math.max(backgroundShare(slots, backfillShare), 1),
    supports: (type) => handlers.some((handler) => handler.type === type),
    owners: { ...base.owners, interrupt },
  };
  const runner = createRunner(engine, options);
  const handlers = handlersOf(engine, runner);
  const server = createNudgeServer(engine, {
    queue: nudges,
    serves,
    async gather() {
      if (gatherFor && (await work.depth()) >= slots * BACKLOG_PER_SLOT) await sleep(base.clock, gatherFor);
    },
    // On a virtual clock a step takes no time, so there is none to share out.
    restAfter: gatherFor ? restAfter : undefined,
    onStep(run) {
      if (run) options.onStep?.(run);
      executor.wake();
    },
    onError,
  });
  const expectsLiveWork = (): boolean => !server.isIdle();
  const executor = createExecutor({
    queue: work,
    slots,
    handlers,
    backfillShare,
    expectsLiveWork,
    onError,
  });
  nudges.onReady = server.wake;
  work.onReady = executor.wake;

  return {
    engine,
    isIdle: () => server.isIdle() && executor.isIdle(),
    async stop() {
      const drained = executor.drain();
      runner.handBack();
      await drained;
      nudges.onReady = () => undefined;
      await server.drain();
      nudges.close();
    },
  };
}
