/** Leaves updates in the inboxes of the DAGs that are scheduled on their datasets. Doing so again does no harm. */
import pMap from 'p-map';
import { indexNamed, type Graph } from '../../core/graph/graph.ts';
import { isFollowed, type Update } from '../../core/schedule/updates.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { update } from '../context/write.ts';
import { touchedUpdates, updateOf } from '../reads/partitions.ts';
import type { Subject } from '../records/changes.ts';
import { dagRecords } from '../records/dags.ts';
import { updateRecords } from '../records/updates.ts';
import { findKnownRun, historyOf } from '../staleness/history.ts';
import { dagNudge } from '../store/nudges.ts';

const WRITTEN_AT_ONCE = 16;

/** Those of a touch, or of some `writers` in a run. */
export async function sendUpdates(
  engine: Engine,
  subject: Subject,
  writers: readonly string[],
): Promise<void> {
  const history = historyOf(engine);
  const updates: Update[] = [];
  if ('dataset' in subject)
    updates.push(...touchedUpdates(subject.dataset, await history.touches(subject.dataset), subject.dates));
  const known = 'dag' in subject && writers.length > 0 ? await findKnownRun(history, subject) : undefined;
  for (const task of new Set(writers.flatMap((id) => (known && indexNamed(known.graph, id)) ?? [])))
    for (const dataset of known?.graph.spec.tasks[task]?.writes ?? [])
      updates.push(...[(known && updateOf(dataset, known.run, known.graph, task)) ?? []].flat());

  const datasets = [...new Set(updates.map(({ dataset }) => dataset))];
  const followers = await pMap(datasets, (name) => history.linked('follows', name), {
    concurrency: WRITTEN_AT_ONCE,
  });
  for (const { state, graph } of new Set(followers.flat())) {
    if (!(await addToInbox(engine, graph, updates))) continue;
    // The write makes the DAG due, and a step that has just found its inbox empty loses its race and looks again.
    await update(engine, dagRecords, state.id, (same) => same, engine.clock.now());
    await nudge(engine, dagNudge(state.id));
  }
}

/** Resolves to whether the DAG follows any of them. */
export async function addToInbox(
  { table }: Engine,
  { spec }: Graph,
  updates: readonly Update[],
): Promise<boolean> {
  const wanted = updates.filter((one) => spec.onUpdates && isFollowed(spec.onUpdates, one));
  await pMap(wanted, (one) => updateRecords.add(table, { dag: spec.id, ...one }, one), {
    concurrency: WRITTEN_AT_ONCE,
  });
  return wanted.length > 0;
}
