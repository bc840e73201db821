/** One call of the scaler: it looks, stores its decision, and only then launches and stops workers. */
import pMap from 'p-map';
import { messageOf } from '../../core/input-error.ts';
import { afterLaunches, type LaunchResult } from '../../core/scaling/launches.ts';
import { decide } from '../../core/scaling/resize.ts';
import { emptyRoster, type Load, type Member, noLoad, type Roster } from '../../core/scaling/roster.ts';
import type { Engine } from '../engine.ts';
import { raise } from '../events/raise.ts';
import type { Compute } from '../ports/compute.ts';
import type { Row } from '../ports/table.ts';
import { encode } from '../records/format.ts';
import { nextVersion } from '../records/store.ts';
import { ceilingOf } from './lent-workers.ts';
import { readHeartbeats, ROSTER, rosterRecords } from './worker-records.ts';

/** ECS allows 20 launches a second. */
const CALLS = { concurrency: 5 };

export interface Scaler {
  compute: Compute;
  /** What waits in the workers' queues, roughly. */
  backlog(): Promise<Load>;
}

export interface Scaled {
  roster: Roster;
  changed: boolean;
}

export async function scale(engine: Engine, scaler: Scaler, arrived = noLoad): Promise<Scaled> {
  const { compute } = scaler;
  const id = engine.newId();
  const { roster: decided, changed, orphans } = await storeDecision(engine, scaler, id, arrived);
  const own = decided.members.filter(({ launch, stage }) => launch?.by === id && stage === 'starting');
  const roster = own.length > 0 ? await launchAll(engine, compute, own) : decided;
  await raiseNotices(engine, roster);
  const handles = roster.members.flatMap(({ stage, handle }) =>
    stage === 'stopping' && handle ? handle : [],
  );
  await pMap(handles, (handle) => compute.stop(handle), CALLS);
  await pMap(orphans, (row) => engine.table.delete(row, row.version), CALLS);

  const fellBack = own.some(({ spot }) => spot) && roster.noSpotUntil !== decided.noSpotUntil;
  return fellBack ? scale(engine, scaler, arrived) : { roster, changed };
}

/**
 * The order of the reads matters. A heartbeat with no member in a roster that was read after it is an
 * orphan. A worker that was launched after the roster was read looks like a stray, but then the write fails.
 */
async function storeDecision(
  engine: Engine,
  scaler: Scaler,
  id: string,
  arrived: Load,
): Promise<Scaled & { orphans: Row[] }> {
  const { table, clock, settings } = engine;
  const { min, surge, slots, spot } = settings.workers;
  const { compute } = scaler;
  const terms = {
    min,
    surge,
    slots,
    spot,
    backfillShare: settings.backfillShare,
    version: compute.version,
    scaler: id,
  };
  for (;;) {
    const now = clock.now();
    const { rows, heartbeats } = await readHeartbeats(table);
    const stored = await rosterRecords.read(table, ROSTER);
    const before = stored?.value ?? emptyRoster;
    const [listed, backlog, ceiling] = await Promise.all([
      compute.list(before.members.flatMap(({ handle }) => handle ?? [])),
      scaler.backlog(),
      ceilingOf(engine),
    ]);
    const sightings = new Map(listed.map((sighting) => [sighting.id, sighting]));
    const roster = decide(before, { ...terms, now, heartbeats, sightings, backlog, arrived, ceiling });
    const changed = encode(roster) !== encode(before);
    if (
      changed &&
      !(await rosterRecords.write(table, ROSTER, { value: roster, version: nextVersion(stored) }))
    )
      continue;
    const members = new Set(roster.members.map((member) => member.id));
    return { roster, changed, orphans: rows.filter(({ sort }) => !members.has(sort)) };
  }
}

async function launchAll({ table, clock }: Engine, compute: Compute, members: Member[]): Promise<Roster> {
  const unknown = (error: unknown): LaunchResult => ({ kind: 'unknown', reason: messageOf(error) });
  const results = new Map(
    await pMap(
      members,
      async ({ id, spot }) => [id, await compute.launch({ id, spot }).catch(unknown)] as const,
      CALLS,
    ),
  );
  const stored = await rosterRecords.update(table, ROSTER, (roster = emptyRoster) =>
    afterLaunches(roster, results, clock.now()),
  );
  return stored?.value ?? emptyRoster;
}

async function raiseNotices(engine: Engine, { notices }: Roster): Promise<void> {
  if (notices.length === 0) return;
  for (const notice of notices) await raise(engine, { ...notice, page: '/operations/workers' });
  const raised = new Set(notices.map(encode));
  await rosterRecords.update(
    engine.table,
    ROSTER,
    (roster) =>
      roster && { ...roster, notices: roster.notices.filter((notice) => !raised.has(encode(notice))) },
  );
}
