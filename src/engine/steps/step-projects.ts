/** Once a release is current, the records of its project's DAGs follow it, a page at a time. */
import pMap from 'p-map';
import type { Projects, ProjectState } from '../../core/releases/projects.ts';
import { DEFAULT_PROJECT, type ReleasedDag } from '../../core/releases/release.ts';
import { deployed, retired, type DagState } from '../../core/schedule/dag-state.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { addLinks, addOldLinks } from '../effects/add-links.ts';
import { takeStep, type Decision, type Found } from '../context/step.ts';
import { update, write } from '../context/write.ts';
import { allDags, dagRecords } from '../records/dags.ts';
import { loadRelease, projectRecords, PROJECTS, releaseRecords } from '../records/releases.ts';
import { loadGraph } from '../records/specs.ts';
import { dagNudge } from '../store/nudges.ts';

const DAGS_IN_ROUND = 500;
const WRITTEN_AT_ONCE = 16;
const ABSENT = 'It is no longer deployed: the current release does not include it.';

export async function stepProjects(engine: Engine): Promise<void> {
  await takeStep(engine, projectRecords, PROJECTS, { decide: (found) => decide(engine, found) });
}

async function decide(engine: Engine, { value, lostRace }: Found<Projects>): Promise<Decision<Projects>> {
  // A step that lost to a push may have followed the release before it, later than another step followed the new one.
  const owed = value.projects.filter(({ isFollowed }) => lostRace || !isFollowed);
  const states = owed.length > 0 ? await allDags(engine.table) : [];
  if (states.some(({ unlinked, absent }) => unlinked && !absent)) await addOldLinks(engine);
  const changes = (await Promise.all(owed.map((project) => changesFor(engine, project, states)))).flat();
  await pMap(changes.slice(0, DAGS_IN_ROUND), (change) => change(), { concurrency: WRITTEN_AT_ONCE });
  const again = changes.length > DAGS_IN_ROUND;
  for (const { release, provenance } of again ? [] : owed)
    await update(engine, releaseRecords, release, (known) =>
      known && !known.provenance ? { ...known, provenance } : undefined,
    );
  const projects = value.projects.map((one) => (owed.includes(one) ? { ...one, isFollowed: !again } : one));
  return { value: { projects }, due: again ? engine.clock.now() : undefined, again };
}

async function changesFor(
  engine: Engine,
  { name: project, release, version: followed }: ProjectState,
  states: readonly DagState[],
): Promise<(() => Promise<unknown>)[]> {
  const { blobs, clock } = engine;
  const { dags } = await loadRelease(blobs, release);
  const known = new Map(states.map((state) => [state.id, state]));
  const isBehind = (state: DagState | undefined): boolean => (state?.followed ?? 0) < followed;
  const isOwn = (state: DagState | undefined): state is DagState =>
    state !== undefined && !state.absent && (state.project ?? DEFAULT_PROJECT) === project && isBehind(state);

  async function follow({ id, spec }: ReleasedDag): Promise<void> {
    const graph = await loadGraph(blobs, spec);
    if (known.get(id)?.spec !== spec) await addLinks(engine, graph);
    const stored = await write(engine, dagRecords, id, (found) => {
      const before = found?.value;
      if (!isBehind(before)) return undefined;
      const isNews = before?.spec !== spec || before.absent !== undefined;
      const value = {
        ...deployed(before, { release, graph }, clock.now()),
        project,
        followed,
        unlinked: undefined,
      };
      return { value, due: isNews ? clock.now() : found?.due };
    });
    if (stored?.due !== undefined && stored.due <= clock.now()) await nudge(engine, dagNudge(id));
  }
  const retire = (id: string): Promise<unknown> =>
    update(engine, dagRecords, id, (state) =>
      isOwn(state) ? { ...retired(state, ABSENT, clock.now()), followed } : undefined,
    );

  const kept = new Set(dags.map(({ id }) => id));
  return [
    ...dags.filter(({ id }) => isBehind(known.get(id))).map((dag) => () => follow(dag)),
    ...states
      .filter((state) => isOwn(state) && !kept.has(state.id))
      .map(
        ({ id }) =>
          () =>
            retire(id),
      ),
  ];
}
