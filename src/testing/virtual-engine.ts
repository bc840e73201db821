/** Wires the test adapters into an engine that works only while its clock is being moved. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError, NotFoundError } from '../core/base/errors.ts';
import { limits } from '../core/base/limits.ts';
import type { Timing } from '../core/base/timing.ts';
import type { Mail } from '../core/graph/mail.ts';
import type { Settings } from '../core/graph/settings.ts';
import { DAY, MINUTE } from '../core/time/duration.ts';
import type { Engine } from '../engine/context/engine.ts';
import type { SpotMarket } from '../engine/ports/spot.ts';
import { tick } from '../engine/steps/tick.ts';
import { nudgeMessage, type Nudge } from '../engine/store/nudges.ts';
import { createHost } from '../host/host.ts';
import { spotRanking } from '../host/spot-ranking.ts';
import { folderStore } from '../runner/data/folder-store.ts';
import type { Definitions } from '../runner/task/definitions.ts';
import { inlineSandbox } from './inline-sandbox.ts';
import { memoryBlobs } from './memory-blobs.ts';
import { memoryTable } from './memory-table.ts';
import { virtualClock } from './virtual-clock.ts';

/** Nothing is lost here and no owner dies, so the safety nets can be slow, and a year has few events. */
const timing: Timing = {
  tick: 0,
  lease: 2 * limits.durationMs,
  renew: limits.durationMs,
  look: { first: 30 * DAY, most: 30 * DAY },
  recheck: { first: 30 * DAY, most: 30 * DAY },
  // A request may be made while the clock stands still, so a writer never pauses.
  conflict: { first: 0, most: 0 },
  logFlush: MINUTE,
};

const unknown = (): Promise<never> =>
  Promise.reject(new Error('Give the simulation some in the option "spotMarket".'));
const NO_MARKET: SpotMarket = { prices: unknown, shapes: unknown };

export interface VirtualEngineOptions {
  now: number;
  slots: number;
  secrets: Readonly<Record<string, string>>;
  data: string;
  scratch: string;
  settings: Settings;
  market?: SpotMarket;
  code: (release?: string) => Definitions;
}

export interface VirtualEngine {
  engine: Engine;
  /** What callbacks would have sent. */
  emails: Mail[];
  /** Does all that is due up to and including a time. */
  runUntil(time: number): Promise<void>;
}

export function virtualEngine(options: VirtualEngineOptions): VirtualEngine {
  const clock = virtualClock(options.now);
  const table = memoryTable();
  const sandbox = inlineSandbox(clock, options.code);
  const secrets = new Map(Object.entries(options.secrets));
  const errors: unknown[] = [];
  /** What requests sent while the clock stood still. Only they are sent later, so a missing one shows. */
  const held: Nudge[] = [];
  const emails: Mail[] = [];
  let ids = 0;
  let moving = false;

  const writer = { table, clock, timing, random: () => 0 };
  const owners = { isGone: () => false, interrupt: () => undefined };
  const newId = (): string => String(++ids).padStart(6, '0');
  const { engine } = createHost(
    {
      ...writer,
      blobs: memoryBlobs(),
      owners,
      schedules: true,
      settings: options.settings,
      recordsRoutine: true,
      spot: spotRanking(writer, options.market ?? NO_MARKET),
      alerts: { publish: () => Promise.resolve() },
      mailer: (mail) => Promise.resolve(void emails.push(mail)),
      actor: 'simulation',
      newId,
    },
    {
      owner: 'simulation',
      slots: options.slots,
      sandbox,
      serves(nudge) {
        if (!moving) held.push(nudge);
        return moving;
      },
      secrets: {
        get(name) {
          const secret = secrets.get(name);
          if (secret !== undefined) return Promise.resolve(secret);
          return Promise.reject(
            new NotFoundError(`There is no secret "${name}". Give it in the option "secrets".`),
          );
        },
      },
      data: folderStore(options.data),
      scratch: join(options.scratch, 'scratch'),
      onError: (error) => errors.push(error),
    },
  );

  /** The engine's own steps are all microtasks, so they are done by the next turn of the event loop. */
  async function settle(): Promise<void> {
    for (await setImmediate(); sandbox.isBusy(); await setImmediate()) await sandbox.progress();
    if (errors.length > 0) throw errors.shift();
  }

  return {
    engine,
    emails,
    async runUntil(time) {
      if (moving) throw new InputError('The simulation is already running. Await each call of until().');
      moving = true;
      try {
        await engine.nudges.send(held.splice(0).map((nudge) => nudgeMessage(nudge)));
        await tick(engine);
        await settle();
        for (let next; (next = Math.min(clock.nextTimer(), table.earliestDue())) <= time; await settle()) {
          const timerFirst = clock.nextTimer() <= next;
          clock.stepTowards(next);
          if (!timerFirst) await tick(engine);
        }
        clock.stepTowards(time);
      } finally {
        moving = false;
      }
    },
  };
}
