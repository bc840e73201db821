/** The one way in which a request changes a run. It dispatches nothing: that is for the step that follows. */
import { noteDeliveries } from '../../core/run/deliveries.ts';
import { closeDraft, type Draft } from '../../core/run/draft.ts';
import type { Run, RunRef } from '../../core/run/run.ts';
import { settle } from '../../core/run/settle.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { write } from '../context/write.ts';
import { listFailure, unlistFailure } from '../effects/list-failure.ts';
import { readDraft, type DraftOptions } from '../reads/read-draft.ts';
import { dagRecords } from '../records/dags.ts';
import { joinLine } from '../records/run-line.ts';
import { pointToRun, runRecords } from '../records/runs.ts';
import { loadGraph } from '../records/specs.ts';
import { runNudge, type Nudge } from '../store/nudges.ts';
import { listRequest } from './follow-versions.ts';
import { repairTasks } from './repair-tasks.ts';

/** More tries than this are left for the run's step to stop, so that the request is answered soon. */
const STOPPED_BY_REQUEST = 100;

export interface RunChange extends DraftOptions {
  /** Returns false to leave the run as it is. After a lost race it is called again, on a fresh draft. */
  apply(draft: Draft): boolean | Promise<boolean>;
}

/** Resolves to the run as it then stands. */
export async function changeRun(engine: Engine, ref: RunRef, change: RunChange): Promise<Run | undefined> {
  const { table } = engine;
  let changed: { before?: Run; listed: Nudge[] } | undefined;
  const written = await write(engine, runRecords, ref, async (stored) => {
    // Read after the run: a deletion is noted in the DAG's record before it is carried out.
    const blank =
      !stored && change.blank
        ? { ...change.blank, generation: (await dagRecords.read(table, ref.dag))?.value.generation }
        : undefined;
    const draft = await readDraft(engine, stored, { ...change, blank }, (run, graph) =>
      repairTasks(engine, run, graph, Infinity),
    );
    if (!draft || !(await change.apply(draft))) return undefined;
    settle(draft);
    noteDeliveries(draft);
    // A pool may change a slice. Its state is only a copy of its run's, so it joins no list and no line.
    if (!draft.run.slice) await listFailure(engine, draft);
    const listed = draft.run.slice ? [] : await listRequest(engine, draft);
    const run = { ...closeDraft(draft), changedByRequest: true };
    if (!stored && !run.interval) await pointToRun(table, run);
    changed = { before: stored?.value, listed };
    return { value: run, version: draft.version, due: draft.now };
  });
  const run = written?.value;
  if (!run || !changed) return run;

  if (changed.before) await unlistFailure(engine, changed.before, run);
  // Named runs go in the order asked, whichever of them a scheduler comes to first.
  if (run.status.state === 'queued' && !run.interval && !run.slice) await joinLine(table, run);
  if (run.revocations.length > 0 && run.revocations.length <= STOPPED_BY_REQUEST)
    await repairTasks(engine, run, await loadGraph(engine.blobs, run.spec), -Infinity);
  await nudge(engine, runNudge(ref), ...changed.listed);
  return run;
}
