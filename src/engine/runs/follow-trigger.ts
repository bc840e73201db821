/** A runner only works out a trigger's `conf`, as task code may write no run. The scheduler starts the run. */
import { DamageError, InputError } from '../../core/base/errors.ts';
import { taskAt, type Graph } from '../../core/graph/graph.ts';
import type { Triggers } from '../../core/graph/spec.ts';
import { blankRun, refOf, type ActiveTask, type Request, type Run } from '../../core/run/run.ts';
import { withHorizon, withTurn, type DagState } from '../../core/schedule/dag-state.ts';
import { startForTrigger } from '../../core/waits/triggered.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { acceptConf } from '../reads/accept-conf.ts';
import { loadCode } from '../reads/known-dag.ts';
import { lookAtTrigger, targetOf, type Start, type TriggerStatus } from '../reads/look-at-trigger.ts';
import { dagRecords } from '../records/dags.ts';
import { loadJson, savePayload } from '../records/payloads.ts';
import { taskRecords } from '../records/tasks.ts';
import { blobPrefixes } from '../store/keys.ts';
import { applyRequests } from './apply-requests.ts';
import { changeRun } from './change-run.ts';

/** Starts the other DAG's run if that is still to do, and resolves to how it then stands. It is safe to repeat. */
export async function followTrigger(
  engine: Engine,
  run: Run,
  graph: Graph,
  activeTask: ActiveTask,
  triggers: Triggers,
): Promise<TriggerStatus> {
  const ref = { ...refOf(run), task: taskAt(graph, activeTask.task).id };
  for (;;) {
    const status = await lookAtTrigger(engine, run, graph, activeTask, triggers);
    if (status.over || !status.start) return status;
    const record = (await taskRecords.read(engine.table, ref))?.value;
    // The try has ended or been stopped since the run was read, and its record says which.
    if (!record || record.fence >= activeTask.fence) return { over: true };
    try {
      const json = await loadJson(engine.blobs, record.state);
      const given: unknown = json === undefined ? undefined : JSON.parse(json);
      await start(engine, run, status.start, await acceptConf(status.start.dag.graph.spec, given));
    } catch (error) {
      if (!(error instanceof InputError || error instanceof DamageError)) throw error;
      return { over: true, failure: `It cannot start ${triggers.dag}. ${error.message}` };
    }
  }
}

async function start(engine: Engine, from: Run, asked: Start, json: string | undefined): Promise<void> {
  const { dag, by } = asked;
  const { graph } = dag;
  const { id } = graph.spec;
  const now = engine.clock.now();
  // As for a person's request: it takes a turn, and no edit of the schedule can then reshape its interval (G1).
  const { interval } = await targetOf(engine, from, asked);
  function reserved(state: DagState | undefined): DagState | undefined {
    if (state?.spec !== graph.hash) return undefined;
    return withTurn(interval ? withHorizon(state, interval.end) : state);
  }
  const state = (await update(engine, dagRecords, id, reserved, now))?.value;
  if (state?.spec !== graph.hash) return;
  const { turn = 0 } = state;
  const target = await targetOf(engine, from, { ...asked, dag: { ...dag, state } });
  await applyRequests(engine, { state, graph }, target, turn);
  const conf = json === undefined ? undefined : await savePayload(engine.blobs, blobPrefixes.conf, json);
  const request: Request = { id: engine.newId(), origin: 'trigger', at: now, conf };
  await changeRun(
    engine,
    { dag: id, run: target.run },
    {
      newest: graph,
      code: await loadCode(engine, { state, graph }),
      restarts: true,
      blank: blankRun(graph, target.run, target.interval, request),
      apply: (draft) => startForTrigger(draft, by, request, turn),
    },
  );
}
