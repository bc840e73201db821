import { backgroundSlots } from '../../core/base/background-share.ts';
import type { Load } from '../../core/workers/worker-pool.ts';
import type { Message, Queue } from '../../engine/ports/queue.ts';
import { tiers, type Workload } from '../../engine/store/workloads.ts';
import { handleWorkload, type Handler } from '../workload-handler.ts';

/** Actions get these beyond the slots, so that a callback runs though every slot is busy, and one that hangs costs tasks nothing. */
const ACTION_SLOTS = 2;

export interface ExecutorOptions {
  queue: Queue<Workload>;
  slots: number;
  backfillShare: number;
  handlers: readonly Handler[];
  /** Whether live work may be about to arrive. Background work then leaves the last free slot alone. */
  expectsLiveWork: () => boolean;
  onError: (error: unknown) => void;
}

export interface Executor {
  /** Fills the free slots from the queue. */
  wake: () => void;
  isIdle(): boolean;
  load(): Load;
  /** Takes no more work, and resolves once its slots are empty. */
  drain(): Promise<void>;
}

/** Runs workloads of any type in a number of slots, lowest tier first. */
export function createExecutor({
  queue,
  slots,
  backfillShare,
  handlers,
  expectsLiveWork,
  onError,
}: ExecutorOptions): Executor {
  const mostInBackground = backgroundSlots(slots, backfillShare);
  const handling = new Set<Promise<void>>();
  const inSlots = new Set<Message<Workload>>();
  let inBackground = 0;
  let actions = 0;
  let wakes = 0;
  let filling: Promise<void> | undefined;
  let draining = false;

  const takesMore = (): boolean => inSlots.size < slots + ACTION_SLOTS && !draining;

  function start(message: Message<Workload>): void {
    const background = Number(message.tier === tiers.background);
    const action = Number(message.tier === tiers.callback);
    const freeSlot = (): void => {
      if (inSlots.delete(message)) {
        inBackground -= background;
        actions -= action;
      }
      wake();
    };
    inSlots.add(message);
    inBackground += background;
    actions += action;
    const work = handleWorkload(handlers, message.body, freeSlot)
      .catch(onError)
      .then(() => {
        handling.delete(work);
        freeSlot();
      });
    handling.add(work);
  }

  async function fill(): Promise<void> {
    try {
      while (takesMore()) {
        const seen = wakes;
        const busy = inSlots.size - Math.min(actions, ACTION_SLOTS);
        const lastSlot = busy === slots - 1;
        const resultsOnTheWay = handling.size > inSlots.size;
        const liveOnly =
          inBackground >= mostInBackground || (lastSlot && (resultsOnTheWay || expectsLiveWork()));
        const [message] = await queue.receive(
          1,
          busy >= slots ? tiers.callback : liveOnly ? tiers.live : tiers.background,
        );
        if (message) start({ ...message });
        else if (wakes === seen) break;
      }
    } finally {
      filling = undefined;
    }
  }

  function wake(): void {
    wakes++;
    // A fill with nothing to do would clear `filling` before it is set here, and no other would ever start.
    if (takesMore()) filling ??= fill().catch(onError);
  }

  return {
    wake,
    isIdle: () => handling.size === 0 && !filling,
    load: () => ({ all: inSlots.size, background: inBackground }),
    async drain() {
      draining = true;
      await filling;
      await Promise.all(handling);
    },
  };
}
