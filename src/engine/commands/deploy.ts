import pMap from 'p-map';
import { isSameJson } from '../../core/base/json.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { deployed, type DagState } from '../../core/schedule/dag-state.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { update } from '../context/write.ts';
import { addLinks, addOldLinks } from '../effects/add-links.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { asIfDeployed, type KnownDag } from '../reads/known-dag.ts';
import type { AuditedChange, NoteOption } from '../records/audit.ts';
import { allDags, dagRecords } from '../records/dags.ts';
import { saveGraph } from '../records/specs.ts';
import { dagNudge } from '../store/nudges.ts';

const DEPLOYS_AT_ONCE = 16;

/**
 * Every request begins here. It is audited, the DAG is deployed if it is fresh from its file, its
 * record is changed, and a scheduler is told.
 */
export async function changeDag(
  engine: Engine,
  { state: known, graph, undeployed }: KnownDag,
  entry: AuditedChange,
  change: (state: DagState) => DagState,
): Promise<DagState> {
  const { clock } = engine;
  const { id } = known;
  await audit(engine, id, entry);
  if (undeployed) await saveGraph(engine.blobs, graph);
  if (undeployed) await addLinks(engine, graph);
  if (known.unlinked) await addOldLinks(engine);
  const apply = (before: DagState | undefined): DagState | undefined => {
    const state = change(before && !undeployed ? before : deployed(before, graph, clock.now()));
    return isSameJson(state, before) && !state.unlinked ? undefined : { ...state, unlinked: undefined };
  };
  const stored = await update(engine, dagRecords, id, apply, clock.now());
  await nudge(engine, dagNudge(id));
  return stored?.value ?? known;
}

/** Deploys these DAGs, and leaves any other as it is. */
export async function deploy(engine: Engine, graphs: readonly Graph[]): Promise<void> {
  enforceLimit(graphs.length, limits.dags, 'DAGs', 'Split them between deployments.');
  await pMap(
    graphs,
    async (graph) => {
      const dag = await asIfDeployed(engine, graph);
      if (dag.undeployed)
        await changeDag(engine, dag, { action: 'deploy', details: { spec: graph.hash } }, (state) => state);
      else await addLinks(engine, graph);
    },
    { concurrency: DEPLOYS_AT_ONCE },
  );
}

/** Stops scheduling every DAG but these. Their history stays, and they catch up if they return. */
export async function retireOthers(engine: Engine, kept: readonly Graph[], reason: string): Promise<void> {
  const ids = new Set(kept.map((graph) => graph.spec.id));
  for (const { id, absent } of await allDags(engine.table)) {
    if (ids.has(id) || absent === reason) continue;
    await audit(engine, id, { action: 'retire', details: { reason } });
    const now = engine.clock.now();
    await update(
      engine,
      dagRecords,
      id,
      (state) => state && { ...state, absent: reason, absentSince: state.absentSince ?? now },
    );
  }
}

export async function setPaused(
  engine: Engine,
  dag: KnownDag,
  paused: boolean,
  options: NoteOption = {},
): Promise<void> {
  const note = noteOf(engine, options);
  await changeDag(engine, dag, { action: paused ? 'pause' : 'resume', details: {}, note }, (state) => ({
    ...state,
    paused,
    pauseNote: paused ? (note?.key ?? state.pauseNote) : undefined,
  }));
}
