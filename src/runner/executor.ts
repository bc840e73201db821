import { backgroundShare } from '../core/background-share.ts';
import type { Message, Queue } from '../engine/ports/queue.ts';
import { type Handler, handleWorkload, tiers, type Workload } from '../engine/workloads.ts';

export interface ExecutorOptions {
  queue: Queue<Workload>;
  slots: number;
  handlers: readonly Handler[];
  /** Whether live work may be about to arrive. Background work then leaves the last free slot alone. */
  expectsLiveWork: () => boolean;
  onError: (error: unknown) => void;
}

export interface Executor {
  /** Fills the free slots from the queue. */
  wake: () => void;
  isIdle(): boolean;
  /** Takes no more work, and resolves once its slots are empty. */
  drain(): Promise<void>;
}

/** Runs workloads of any type in a number of slots, lowest tier first. */
export function createExecutor({
  queue,
  slots,
  handlers,
  expectsLiveWork,
  onError,
}: ExecutorOptions): Executor {
  const backgroundSlots = Math.max(backgroundShare(slots), 1);
  const running = new Set<Promise<void>>();
  let inBackground = 0;
  let wakes = 0;
  let filling: Promise<void> | undefined;
  let draining = false;

  function start({ body, tier }: Message<Workload>): void {
    const background = Number(tier === tiers.background);
    inBackground += background;
    const work = handleWorkload(handlers, body)
      .catch(onError)
      .then(() => {
        inBackground -= background;
        running.delete(work);
        wake();
      });
    running.add(work);
  }

  async function fill(): Promise<void> {
    while (running.size < slots && !draining) {
      const seen = wakes;
      const lastSlot = running.size === slots - 1;
      const liveOnly = inBackground >= backgroundSlots || (lastSlot && expectsLiveWork());
      const [message] = await queue.receive(1, liveOnly ? tiers.live : tiers.background);
      if (message) start(message);
      else if (wakes === seen) break;
    }
    filling = undefined;
  }

  function wake(): void {
    wakes++;
    if (running.size < slots && !draining) filling ??= fill().catch(onError);
  }

  return {
    wake,
    isIdle: () => running.size === 0 && !filling,
    async drain() {
      draining = true;
      await filling;
      await Promise.all(running);
    },
  };
}
