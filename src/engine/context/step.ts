/**
 * The step driver. A step says what its record should become and when it is next due. The driver does the rest:
 * it writes the record if it has changed, tries again after a lost race, empties the outbox, and sets the timer.
 */
import { targetOfKey } from '../store/keys.ts';
import { nudgeMessage } from '../store/nudges.ts';
import type { Store, Stored } from '../store/store.ts';
import type { Engine } from './engine.ts';
import { nextVersion, write } from './write.ts';

/** A step that has more to do after this many goes on under a new nudge, so that each stays short. */
const ROUNDS = 8;

export interface Found<T> {
  /** With its outbox emptied. */
  value: T;
  due: number | undefined;
  /** The version that the write will have. */
  version: number;
  /** An earlier decision of this round was not stored. */
  lostRace: boolean;
  /** Counts from 0. */
  round: number;
}

export interface Decision<T> {
  value: T;
  /** When the record needs its next step, at the latest. */
  due: number | undefined;
  /**
   * What follows once the decision is stored. A crash may lose it, so a later step must be able to make up for it.
   * It resolves to true if it has found more to decide at once.
   */
  afterwards?: (stored: Stored<T>) => Promise<unknown>;
  /** There is more to decide at once. */
  again?: boolean;
}

interface HasOutbox {
  /** Events that were stored with the decision that caused them, so that no crash loses one (G7). */
  outbox?: unknown[];
}

export interface Step<T> {
  /** Stands for a record that does not exist yet. With none, such a record has no step. */
  initial?: T;
  /** The record, if the caller has just read it. */
  known?: Stored<T>;
  /** Resolves to undefined to leave the record alone. */
  decide(found: Found<T>): Decision<T> | undefined | Promise<Decision<T> | undefined>;
  /** Records the events in the value's outbox. It may be called twice for one. */
  deliver?(value: T): Promise<void>;
}

/** Resolves to the record's value as the step left it. */
export async function takeStep<Ref, T extends object>(
  engine: Engine,
  store: Store<Ref, T>,
  ref: Ref,
  step: Step<T>,
): Promise<T | undefined> {
  const target = targetOfKey(store.keyOf(ref));
  let timerFor: number | undefined;
  for (let round = 0; ; round++) {
    const { before, decision, stored } = await decideAndWrite(engine, store, ref, step, round);
    if (round === 0) timerFor = before?.due;
    if (!decision || !stored) return stored?.value;
    const again = (await decision.afterwards?.(stored)) === true || decision.again === true;
    const last = hasOutbox(stored.value)
      ? await emptyOutbox(engine, store, ref, step, stored, decision.due)
      : stored;
    if (again && round + 1 < ROUNDS) continue;

    const now = engine.clock.now();
    const due = again ? now : (last.due ?? Infinity);
    const needsTimer = again || due !== timerFor || (due <= now && stored !== before);
    // What is due later than the next tick is left to the ticks.
    if (target && needsTimer && due - now <= engine.timing.tick)
      await engine.nudges.send([nudgeMessage(target, Math.max(due - now, 0))]);
    return last.value;
  }
}

async function decideAndWrite<Ref, T extends object>(
  engine: Engine,
  store: Store<Ref, T>,
  ref: Ref,
  step: Step<T>,
  round: number,
): Promise<{ before?: Stored<T>; decision?: Decision<T>; stored?: Stored<T> }> {
  let before: Stored<T> | undefined;
  let decision: Decision<T> | undefined;
  const stored = await write(
    engine,
    store,
    ref,
    async (found, lostRace) => {
      before = found;
      const value = found?.value ?? step.initial;
      if (value && hasOutbox(value)) await step.deliver?.(value);
      decision =
        value &&
        (await step.decide({
          value: withoutOutbox(value),
          due: found?.due,
          version: nextVersion(found),
          lostRace,
          round,
        }));
      if (!decision) return undefined;
      const now = engine.clock.now();
      const due = steadyDue(found?.due, hasOutbox(decision.value) ? now : decision.due, now);
      const body = store.encode(decision.value);
      const isSame =
        body === (found?.body ?? (step.initial && store.encode(step.initial))) && due === found?.due;
      return isSame ? undefined : { value: decision.value, body, due };
    },
    round === 0 ? step.known : undefined,
  );
  const unwritten = step.initial && { value: step.initial, version: 0, body: '' };
  return { before: before ?? unwritten, decision, stored: stored ?? unwritten };
}

/** A writer that comes in between leaves the record due, and the next step delivers the same events again. */
async function emptyOutbox<Ref, T extends object>(
  engine: Engine,
  store: Store<Ref, T>,
  ref: Ref,
  step: Step<T>,
  stored: Stored<T>,
  due: number | undefined,
): Promise<Stored<T>> {
  await step.deliver?.(stored.value);
  const emptied = { value: withoutOutbox(stored.value), due };
  return (
    (await write(engine, store, ref, (found) => (found === stored ? emptied : undefined), stored)) ?? stored
  );
}

function hasOutbox(value: object): boolean {
  return ((value as HasOutbox).outbox?.length ?? 0) > 0;
}

function withoutOutbox<T extends object>(value: T): T {
  return hasOutbox(value) ? { ...value, outbox: undefined } : value;
}

/** Waking early does no harm, while moving a due time costs two writes to its index. */
function steadyDue(stored: number | undefined, wanted: number | undefined, now: number): number | undefined {
  if (stored === undefined || wanted === undefined || stored > wanted) return wanted;
  return stored > now || wanted <= now ? stored : wanted;
}
