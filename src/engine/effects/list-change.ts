import type { Engine } from '../context/engine.ts';
import { create } from '../context/write.ts';
import { changeRecords, changeRefOf, type Change } from '../records/changes.ts';
import { changeNudge, type Nudge } from '../store/nudges.ts';

/** Resolves to the nudge for its step, which is to be sent once the change has been made. */
export async function listChange(engine: Engine, change: Omit<Change, 'at'>): Promise<Nudge> {
  const at = engine.clock.now();
  const ref = changeRefOf(change.subject, engine.newId());
  await create(engine, changeRecords, ref, { ...change, at }, at);
  return changeNudge(ref);
}
