/** Where the scheduler begins: a tick nudges every record that is due, and a nudge leads to that record's step. */
import { readSliceId } from '../../core/run/mapping.ts';
import type { Run } from '../../core/run/run.ts';
import type { Engine } from '../context/engine.ts';
import { targetOfKey } from '../store/keys.ts';
import { nudgeMessage, type Nudge } from '../store/nudges.ts';
import { stepBackfill } from './backfills/step-backfill.ts';
import { superviseBackfill } from './backfills/supervise.ts';
import { stepCursor } from './deadlines/step-cursor.ts';
import { stepDeadlines } from './deadlines/step-deadlines.ts';
import { beginSweep, stepSweep } from './retention/step-sweep.ts';
import { stepAction } from './step-action.ts';
import { stepAutoRefresh } from './step-auto-refresh.ts';
import { stepChange } from './step-change.ts';
import { stepDag } from './step-dag.ts';
import { stepPool } from './step-pool.ts';
import { stepProjects } from './step-projects.ts';
import { stepRun } from './step-run.ts';
import { stepSlice } from './step-slice.ts';

/**
 * Nudges all that is due before the next tick, each at its time. Whatever a lost message left undone is among it.
 * Resolves to how long the oldest has been due, if there is any.
 */
export async function tick(engine: Engine): Promise<number | undefined> {
  const { table, clock, timing, nudges } = engine;
  await beginSweep(engine);
  const due = await table.due(clock.now() + timing.tick);
  const now = clock.now();
  const messages = due.flatMap((key) => {
    const target = targetOfKey(key);
    return target ? nudgeMessage(target, Math.max(key.due - now, 0)) : [];
  });
  if (messages.length > 0) await nudges.send(messages);
  return due[0] && Math.max(now - due[0].due, 0);
}

/** Takes up everything unfinished at once, for an engine whose queues began empty. */
export async function takeOver(engine: Engine): Promise<void> {
  await beginSweep(engine);
  const unfinished = (await engine.table.due(Number.MAX_SAFE_INTEGER)).flatMap(
    (key) => targetOfKey(key) ?? [],
  );
  await engine.nudges.send(unfinished.map((target) => nudgeMessage({ ...target, restarted: true })));
}

/** Resolves to the run, if the nudge was for one. Nothing is decided until the engine's settings are `fresh`. */
export async function serveNudge(
  engine: Engine,
  nudge: Nudge,
  fresh?: Promise<unknown>,
): Promise<Run | undefined> {
  const ref = { dag: nudge.dag, run: nudge.id };
  if (nudge.kind === 'run' && !readSliceId(nudge.id)) return stepRun(engine, ref, nudge, fresh);
  if (fresh) await fresh;
  if (nudge.kind === 'run') return stepSlice(engine, ref, nudge);
  await stepOther(engine, nudge);
  return undefined;
}

function stepOther(engine: Engine, nudge: Exclude<Nudge, { kind: 'run' }>): Promise<unknown> {
  const { dag, id, restarted = false } = nudge;
  switch (nudge.kind) {
    case 'dag':
      return stepDag(engine, dag, restarted);
    case 'action':
      return stepAction(engine, { dag, id }, restarted);
    case 'pool':
      return stepPool(engine, id);
    case 'backfill':
      return engine.launcher
        ? superviseBackfill(engine, engine.launcher, id)
        : stepBackfill(engine, id, restarted ? undefined : nudge.runs);
    case 'deadlineCursor':
      return stepCursor(engine, dag);
    case 'deadlines':
      return stepDeadlines(engine, { dag, run: id });
    case 'projects':
      return stepProjects(engine);
    case 'autoRefresh':
      return stepAutoRefresh(engine);
    case 'change':
      return stepChange(engine, { dag, id });
    case 'sweep':
      return stepSweep(engine);
  }
}
