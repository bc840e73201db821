import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../core/base/errors.ts';
import { defaultSettings } from '../core/graph/settings.ts';
import { MINUTE, SECOND } from '../core/time/duration.ts';
import type { Timing } from '../core/base/timing.ts';
import type { Engine } from '../engine/context/engine.ts';
import type { SpotMarket } from '../engine/ports/spot.ts';
import { spotRanking } from '../host/spot-ranking.ts';
import { systemClock } from '../engine/adapters/system-clock.ts';
import { folderBlobs } from './folder-blobs.ts';
import { type Presence, presenceIn } from './presence.ts';
import { sqliteTable, type SqliteTable } from './sqlite-table.ts';

export interface Paths {
  /** The project's folder: where the config, `.env` and the data root are, and where tasks run. */
  root: string;
  dags: string;
  /** The state folder. */
  home: string;
}

/** A project's state on this machine. */
export interface Workspace {
  paths: Paths;
  /** For requests and queries. It sends no message: a running engine finds what they made due. */
  engine: Engine;
  table: SqliteTable;
  presence: Presence;
  close(): void;
}

const timing: Timing = {
  tick: 500,
  lease: 20 * SECOND,
  renew: SECOND,
  look: { first: 5 * SECOND, most: 30 * SECOND },
  recheck: { first: 10 * SECOND, most: 10 * MINUTE },
  conflict: { first: 2, most: 200 },
  logFlush: 250,
};

/** The path is a folder, or can become one. */
function requireFolder(path: string): void {
  if (!existsSync(path)) requireFolder(dirname(path));
  else if (!statSync(path).isDirectory()) throw new InputError(`${path} is a file. Give --home a folder.`);
}

export function openWorkspace(paths: Paths, market: SpotMarket): Workspace {
  requireFolder(paths.home);
  const table = sqliteTable(join(paths.home, 'state.db'));
  const presence = presenceIn(paths.home);
  const nowhere = { send: () => Promise.resolve() };
  const writer = { table, clock: systemClock, timing, random: Math.random };
  const engine: Engine = {
    ...writer,
    blobs: folderBlobs(join(paths.home, 'blobs')),
    nudges: nowhere,
    work: nowhere,
    owners: { isGone: presence.isGone, interrupt: () => undefined },
    supports: () => true,
    spot: spotRanking(writer, market),
    backfillSlots: () => Infinity,
    alerts: { publish: () => Promise.resolve() },
    settings: defaultSettings,
    schedules: false,
    actor: process.env.USER ?? 'local',
    newId: () => randomBytes(5).toString('hex'),
  };
  return {
    paths,
    engine,
    table,
    presence,
    close() {
      table.close();
    },
  };
}
