import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { systemClock } from '../engine/adapters/system-clock.ts';
import type { DueKey, Key, Row, Table } from '../engine/ports/table.ts';
import { enforceRecordSize } from '../engine/store/record-size.ts';
import { groupCommits } from './group-commits.ts';
import { logSyncs } from './log-syncs.ts';
import { explainDamage, guardFiles, refuseEmptied } from './state-file.ts';

/** Several processes may share the file. Each holds the write lock only for one short commit. */
const SETUP = `
  PRAGMA busy_timeout = 30000;
  PRAGMA journal_mode = WAL;
  -- SQLite syncs its checkpoints, and we sync its commits.
  PRAGMA synchronous = NORMAL;
  PRAGMA fullfsync = ON;
  -- A short log is soon overwritten in place, which syncs faster than a file that grows.
  PRAGMA wal_autocheckpoint = 250;
  CREATE TABLE IF NOT EXISTS records (
    part TEXT NOT NULL, sort TEXT NOT NULL, version INTEGER NOT NULL, due INTEGER, body TEXT NOT NULL,
    UNIQUE (part, sort)
  );
  CREATE INDEX IF NOT EXISTS records_due ON records (due) WHERE due IS NOT NULL;`;

/** Text is read as bytes, as libsql ends the whole process over text that damage has left invalid. */
const COLUMNS = 'version, due, CAST(body AS BLOB)';
const RANGE = `SELECT CAST(sort AS BLOB), ${COLUMNS} FROM records WHERE part = ? AND sort >= ? AND sort <= ?`;
const SQL = {
  commit: 'COMMIT',
  get: `SELECT ${COLUMNS} FROM records WHERE part = ? AND sort = ?`,
  ascending: `${RANGE} ORDER BY sort LIMIT ?`,
  descending: `${RANGE} ORDER BY sort DESC LIMIT ?`,
  due: 'SELECT CAST(part AS BLOB), CAST(sort AS BLOB), due FROM records WHERE due BETWEEN ? AND ? ORDER BY due',
  insert:
    'INSERT INTO records (due, body, part, sort, version) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING',
  update:
    'UPDATE records SET due = ?, body = ?, version = version + 1 WHERE part = ? AND sort = ? AND version + 1 = ?',
  delete: 'DELETE FROM records WHERE part = ? AND sort = ? AND version = ?',
};
const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const LAST_CHARACTER = '\u{10FFFF}';
/** Commits that follow each other this closely share one look at the files. */
const FILES_CHECKED_MS = 10;

type Statement = keyof typeof SQL;
type Value = string | number | null;
type Columns = [version: number, due: number | null, body: Uint8Array];

type Change = [Statement, Value[]];

export interface SqliteTable extends Table {
  /** It may leave out what was due before a time. */
  due(by: number, from?: number): Promise<DueKey[]>;
  /** The same table, but a write is confirmed ahead of its sync. Whoever acts on such a write first calls `sync`. */
  ahead: Table;
  /** Once it returns, every write so far would survive a power cut. */
  sync(): void;
  close(): void;
}

/** The file is made by the first write, so a command that only reads leaves nothing behind. */
export function sqliteTable(path: string): SqliteTable {
  let db: Database.Database | undefined;
  const log = logSyncs(`${path}-wal`);
  const statements = new Map<Statement, Database.Statement>();
  const write = groupCommits((changes: readonly Change[]) => guarded(() => commit(changes)));
  let requireSameFiles: (unlessWithinMs?: number) => void = () => undefined;

  function open(): Database.Database {
    if (!db) {
      mkdirSync(dirname(path), { recursive: true });
      refuseEmptied(path);
      db = connect(path);
      requireSameFiles = guardFiles(path);
    }
    return db;
  }

  function guarded<T>(use: () => T): T {
    try {
      return use();
    } catch (error) {
      requireSameFiles();
      throw explainDamage(path, error);
    }
  }

  function prepared(name: Statement): Database.Statement {
    let statement = statements.get(name);
    if (!statement) {
      statement = open().prepare(SQL[name]);
      statements.set(name, SQL[name].startsWith('SELECT') ? statement.raw() : statement);
    }
    return statement;
  }

  function apply([statement, values]: Change): boolean {
    return prepared(statement).run(values).changes > 0;
  }

  function commit(changes: readonly Change[]): boolean[] {
    const connection = open();
    requireSameFiles(FILES_CHECKED_MS);
    try {
      // libsql leaves a prepared statement active if its wait for the lock times out, and that would hold up later commits.
      connection.exec('BEGIN IMMEDIATE');
      const changed = changes.map(apply);
      apply(['commit', []]);
      log.noteCommit();
      return changed;
    } catch (error) {
      if (connection.inTransaction) connection.exec('ROLLBACK');
      throw error;
    }
  }

  async function read<T>(whenEmpty: T, query: () => T): Promise<T> {
    // A read waits for nothing, so a long loop of them would keep timers, and so lease renewals, from their turn.
    await systemClock.yield();
    return db || existsSync(path) ? guarded(query) : whenEmpty;
  }

  function get({ partition, sort }: Key): Row | undefined {
    const columns = prepared('get').get([partition, sort]) as Columns | undefined;
    return columns && rowOf(partition, sort, columns);
  }

  const sync = (): void => guarded(log.sync);

  async function onceSynced(written: Promise<boolean>): Promise<boolean> {
    const changed = await written;
    sync();
    return changed;
  }

  const ahead: Table & Pick<SqliteTable, 'due'> = {
    get: (key) => read(undefined, () => get(key)),
    getMany: (keys) => read(Array<undefined>(keys.length).fill(undefined), () => keys.map(get)),
    async put(row) {
      enforceRecordSize(row);
      const { partition, sort, version, due = null, body, creates = version === 1 } = row;
      return write([creates ? 'insert' : 'update', [due, body, partition, sort, version]]);
    },
    delete: ({ partition, sort }, version) => write(['delete', [partition, sort, version]]),
    range: ({ partition, from = '', to = LAST_CHARACTER, descending, limit = -1 }) =>
      read([], () => {
        const found = prepared(descending ? 'descending' : 'ascending').all([partition, from, to, limit]) as [
          sort: Uint8Array,
          ...Columns,
        ][];
        return found.map(([sort, ...columns]) => rowOf(partition, UTF8.decode(sort), columns));
      }),
    due: (by, from = Number.MIN_SAFE_INTEGER) =>
      read([], () => {
        // Each tick comes here, so an idle engine notices too.
        requireSameFiles();
        const found = prepared('due').all([from, by]) as [Uint8Array, Uint8Array, number][];
        return found.map(([partition, sort, due]): DueKey => ({
          partition: UTF8.decode(partition),
          sort: UTF8.decode(sort),
          due,
        }));
      }),
  };
  return {
    ...ahead,
    put: (row) => onceSynced(ahead.put(row)),
    delete: (key, version) => onceSynced(ahead.delete(key, version)),
    ahead,
    sync,
    close() {
      log.close();
      db?.close();
    },
  };
}

/** When two processes create the file at once, SQLite refuses one outright and does not make it wait. */
function connect(path: string): Database.Database {
  const db = new Database(path);
  for (let attempt = 1; ; attempt++) {
    try {
      db.exec(SETUP);
      return db;
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY' || attempt === 100) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
}

function rowOf(partition: string, sort: string, [version, due, body]: Columns): Row {
  return { partition, sort, version, body: UTF8.decode(body), due: due ?? undefined };
}
