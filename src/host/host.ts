/** A whole engine in one process: both queues in memory, the scheduler, and a runner with its slots. */
import { backgroundSlots } from '../core/base/background-share.ts';
import type { Run } from '../core/run/run.ts';
import type { Engine } from '../engine/context/engine.ts';
import type { Nudge } from '../engine/store/nudges.ts';
import type { Workload } from '../engine/store/workloads.ts';
import { handlersOf } from '../runner/handlers.ts';
import { createExecutor } from '../runner/hosting/executor.ts';
import { createRunner, type RunnerOptions } from '../runner/runner.ts';
import { memoryQueue } from './memory-queue.ts';
import { createNudgeServer } from './nudge-server.ts';

export interface HostOptions extends RunnerOptions {
  slots: number;
  /** The part of the slots that background work may fill. Default: the config's. */
  backgroundShare?: number;
  serves?: (nudge: Nudge) => boolean;
  /** For a host on the real clock, where steps take time. */
  restAfter?: (run: Run) => number;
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
  const { slots, onError, serves = () => true } = options;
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
    backfillSlots: () => backgroundSlots(slots, backfillShare),
    supports: (type) => handlers.some((handler) => handler.type === type),
    owners: { ...base.owners, interrupt },
  };
  const runner = createRunner(engine, options);
  const handlers = handlersOf(engine, runner);
  const server = createNudgeServer(engine, {
    queue: nudges,
    serves,
    restAfter: options.restAfter,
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
