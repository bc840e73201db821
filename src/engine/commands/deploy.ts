import pMap from 'p-map';
import { isSameJson } from '../../core/base/json.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import type { Graph } from '../../core/graph/graph.ts';
import { deployed, retired, type DagState } from '../../core/schedule/dag-state.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { update } from '../context/write.ts';
import { addLinks, addOldLinks } from '../effects/add-links.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { isStored, saveRelease } from '../effects/keep-release.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import type { AuditedChange, NoteOption } from '../records/audit.ts';
import { allDags, dagRecords } from '../records/dags.ts';
import type { NewRelease } from '../records/releases.ts';
import { isSaved, saveGraph } from '../records/specs.ts';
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
  if (undeployed)
    await Promise.all([
      saveGraph(engine.blobs, graph),
      saveRelease(engine, undeployed),
      addLinks(engine, graph),
    ]);
  if (known.unlinked) await addOldLinks(engine);
  const apply = (before: DagState | undefined): DagState | undefined => {
    const state = change(
      undeployed ? deployed(before, { release: undeployed.id, graph }, clock.now()) : (before ?? known),
    );
    return isSameJson(state, before) && !state.unlinked ? undefined : { ...state, unlinked: undefined };
  };
  const stored = await update(engine, dagRecords, id, apply, clock.now());
  await nudge(engine, dagNudge(id));
  return stored?.value ?? known;
}

/** Deploys some DAGs of a release that is fresh from its files, and leaves any other DAG as it is. */
export async function deploy(engine: Engine, graphs: readonly Graph[], fresh: NewRelease): Promise<void> {
  enforceLimit(graphs.length, limits.dags, 'DAGs', 'Split them between deployments.');
  const { table, blobs, clock } = engine;
  let linked: Promise<void> | undefined;
  let saved = (await isStored(engine, fresh)) ? undefined : saveRelease(engine, fresh);
  await saved;
  async function deployOne(graph: Graph): Promise<void> {
    const { id } = graph.spec;
    const before = (await dagRecords.read(table, id))?.value;
    const isSame = before?.spec === graph.hash && !before.absent && (await isSaved(blobs, graph));
    if (isSame && before.release === fresh.id) return;
    await (saved ??= saveRelease(engine, fresh));
    if (before?.unlinked) await (linked ??= addOldLinks(engine));
    const follow = (state?: DagState): DagState => ({
      ...deployed(state, { release: fresh.id, graph }, clock.now()),
      unlinked: undefined,
    });
    // Any edit gives every DAG a new release. Only a new graph is news for the audit log and the scheduler.
    if (isSame) {
      await update(engine, dagRecords, id, follow);
      return;
    }
    await audit(engine, id, { action: 'deploy', details: { spec: graph.hash, release: fresh.id } });
    await saveGraph(blobs, graph);
    await addLinks(engine, graph);
    await update(engine, dagRecords, id, follow, clock.now());
    await nudge(engine, dagNudge(id));
  }
  await pMap(graphs, deployOne, { concurrency: DEPLOYS_AT_ONCE });
}

/** Stops scheduling every DAG but these. Their history stays, and they catch up if they return. */
export async function retireOthers(engine: Engine, kept: readonly Graph[], reason: string): Promise<void> {
  const ids = new Set(kept.map((graph) => graph.spec.id));
  for (const { id, absent } of await allDags(engine.table)) {
    if (ids.has(id) || absent === reason) continue;
    await audit(engine, id, { action: 'retire', details: { reason } });
    const now = engine.clock.now();
    await update(engine, dagRecords, id, (state) => state && retired(state, reason, now));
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
