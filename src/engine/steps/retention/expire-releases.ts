/** A release is deleted once nothing has named it for as long as history is kept. A layer goes with the last release that has it. */
import pMap from 'p-map';
import { dagsOf, hasBackfillEnded } from '../../../core/backfills/backfill.ts';
import { DamageError, damageOf } from '../../../core/base/errors.ts';
import type { Run } from '../../../core/run/run.ts';
import type { Engine } from '../../context/engine.ts';
import { write } from '../../context/write.ts';
import { reviveRelease } from '../../effects/keep-release.ts';
import type { Row } from '../../ports/table.ts';
import { actionRecords } from '../../records/actions.ts';
import { backfillRecords } from '../../records/backfills.ts';
import { allDags } from '../../records/dags.ts';
import {
  allReleases,
  isBeingDeleted,
  layerFolder,
  loadRelease,
  manifestFolder,
  readProjects,
  releaseRecords,
} from '../../records/releases.ts';
import { runRecords } from '../../records/runs.ts';
import { dueTargets, partitions } from '../../store/keys.ts';
import { eraseFolder } from './erase.ts';
import { DELETED_AT_ONCE, type Stage, type Sweep } from './sweep.ts';

/** Each takes several requests, and a step finishes all that it has marked. */
const RELEASES_AT_ONCE = 20;
const AT_ONCE = { concurrency: DELETED_AT_ONCE };

export const expireReleases: Stage = async (sweep) => {
  const { engine, now, cutoff } = sweep;
  const named = await namedReleases(engine);
  const records = await allReleases(engine.table);
  // A named release is noted as needed in each pass, so its time begins when it is last named.
  for (const [id, { value }] of records)
    if (named.has(id) && value.neededAt < now) await reviveRelease(engine, id);
  const spent = records.filter(([id, { value }]) =>
    value.expired ? !isBeingDeleted(value, now) : !named.has(id) && value.neededAt <= cutoff,
  );
  const page = spent.slice(0, RELEASES_AT_ONCE);
  sweep.budget -= named.size + page.length;
  const until = engine.clock.now() + engine.timing.lease;
  const marked = new Map<string, number>();
  for (const [id, { value, version }] of page) {
    const own = { value: { ...value, expired: { until } } };
    const stored = await write(engine, releaseRecords, id, (found) =>
      found?.version === version ? own : undefined,
    );
    if (stored?.value === own.value) marked.set(id, stored.version);
  }
  if (marked.size > 0) await eraseMarked(sweep, marked, until - engine.timing.lease / 2);
  return spent.length === page.length ? undefined : '';
};

async function namedReleases({ table }: Engine): Promise<Set<string | undefined>> {
  const rowsOf = (partition: string): Promise<Row[]> => table.range({ partition });
  const dags = await allDags(table);
  const backfills = (await rowsOf(partitions.backfills)).map((row) => backfillRecords.fromRow(row).value);
  const atWork = (await dueTargets(table, 'run')).map(({ dag, id }) => ({ dag, run: id }));
  const actions = await actionRecords.readMany(table, await dueTargets(table, 'action'));
  return new Set([
    ...((await readProjects(table))?.projects.map(({ release }) => release) ?? []),
    ...dags.flatMap(({ release, requests = [] }) => [release, ...requests.map(({ code }) => code?.release)]),
    ...backfills
      .filter((backfill) => !hasBackfillEnded(backfill))
      .flatMap(dagsOf)
      .map(({ code }) => code?.release),
    ...(await runRecords.readMany(table, atWork)).flatMap((stored) =>
      stored ? releasesOfRun(stored.value) : [],
    ),
    ...actions.map((stored) =>
      stored && 'about' in stored.value.order ? stored.value.order.about?.release : undefined,
    ),
  ]);
}

function releasesOfRun({ releases = [], maps = {} }: Run): (string | undefined)[] {
  return [...releases, ...Object.values(maps).flatMap(({ orders }) => orders.map(({ release }) => release))];
}

/**
 * The records are read again after the marks are stored: see `holdRelease`. A sweep deletes only what it has marked
 * itself, and stops well before its marks lapse, as the same code may then be stored anew.
 */
async function eraseMarked(sweep: Sweep, marked: ReadonlyMap<string, number>, stopAt: number): Promise<void> {
  const { table, blobs, clock } = sweep.engine;
  async function layersOf(id: string): Promise<string[]> {
    const release = await loadRelease(blobs, id).catch(damageOf);
    return release instanceof DamageError ? [] : release.layers.map(({ hash }) => hash);
  }
  const erase = async (folder: string): Promise<boolean> =>
    clock.now() < stopAt && eraseFolder(sweep, folder);
  const others = (await allReleases(table)).filter(([, { value }]) => !value.expired);
  const passed = new Set((await pMap(others, ([id]) => layersOf(id), AT_ONCE)).flat());
  for (const [id, version] of marked) {
    const own = (await layersOf(id)).filter((hash) => !passed.has(hash));
    await pMap(own, (hash) => erase(layerFolder(hash)), AT_ONCE);
    for (const hash of own) passed.add(hash);
    if (!(await erase(manifestFolder(id)))) return;
    await table.delete(releaseRecords.keyOf(id), version);
  }
}
