import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import type { DueKey, Key, Row, Table } from '../engine/ports/table.ts';
import { enforceRecordSize } from '../engine/records/record-size.ts';

/**
 * Several processes may share the file. Each holds the write lock only for one short commit.
 * A short log is soon overwritten in place, which syncs faster than a file that grows.
 */
const SETUP = `
  PRAGMA busy_timeout = 30000;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA wal_autocheckpoint = 100;
  CREATE TABLE IF NOT EXISTS records (
    part TEXT NOT NULL, sort TEXT NOT NULL, version INTEGER NOT NULL, due INTEGER, body TEXT NOT NULL,
    UNIQUE (part, sort)
  );
  CREATE INDEX IF NOT EXISTS records_due ON records (due) WHERE due IS NOT NULL;`;

const RANGE = 'SELECT sort, version, due, body FROM records WHERE part = ? AND sort >= ? AND sort <= ?';
const SQL = {
  get: 'SELECT sort, version, due, body FROM records WHERE part = ? AND sort = ?',
  ascending: `${RANGE} ORDER BY sort LIMIT ?`,
  descending: `${RANGE} ORDER BY sort DESC LIMIT ?`,
  due: 'SELECT part, sort, due FROM records WHERE due <= ? ORDER BY due',
  insert:
    'INSERT INTO records (due, body, part, sort, version) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING',
  update:
    'UPDATE records SET due = ?, body = ?, version = version + 1 WHERE part = ? AND sort = ? AND version + 1 = ?',
  delete: 'DELETE FROM records WHERE part = ? AND sort = ? AND version = ?',
};
const LAST_CHARACTER = '\u{10FFFF}';

type Statement = keyof typeof SQL;
type Value = string | number | null;
type Columns = [sort: string, version: number, due: number | null, body: string];

interface Write {
  statement: Statement;
  values: Value[];
  resolve: (changed: boolean) => void;
  reject: (error: unknown) => void;
}

export interface SqliteTable extends Table {
  close(): void;
}

/**
 * The writes of one turn of the event loop share one synced commit. The file is made by the first
 * write, so a command that only reads leaves nothing behind.
 */
export function sqliteTable(path: string): SqliteTable {
  let db: Database.Database | undefined;
  const statements = new Map<Statement, Database.Statement>();
  let batch: Write[] = [];

  function open(): Database.Database {
    if (!db) {
      mkdirSync(dirname(path), { recursive: true });
      db = connect(path);
    }
    return db;
  }

  function prepared(name: Statement): Database.Statement {
    let statement = statements.get(name);
    if (!statement) {
      statement = open().prepare(SQL[name]);
      statements.set(name, SQL[name].startsWith('SELECT') ? statement.raw() : statement);
    }
    return statement;
  }

  function commit(): void {
    const writes = batch;
    batch = [];
    try {
      open().exec('BEGIN IMMEDIATE');
      const changed = writes.map(({ statement, values }) => prepared(statement).run(values).changes > 0);
      open().exec('COMMIT');
      for (const [at, write] of writes.entries()) write.resolve(changed[at] === true);
    } catch (error) {
      for (const write of writes) write.reject(error);
      if (db?.inTransaction) db.exec('ROLLBACK');
    }
  }

  function write(statement: Statement, values: Value[]): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (batch.push({ statement, values, resolve, reject }) === 1) setImmediate(commit);
    });
  }

  function read<T>(whenEmpty: T, query: () => T): Promise<T> {
    return new Promise((resolve) => {
      resolve(db || existsSync(path) ? query() : whenEmpty);
    });
  }

  function get({ partition, sort }: Key): Row | undefined {
    const columns = prepared('get').get([partition, sort]) as Columns | undefined;
    return columns && rowOf(partition, columns);
  }

  return {
    get: (key) => read(undefined, () => get(key)),
    getMany: (keys) => read(Array<undefined>(keys.length).fill(undefined), () => keys.map(get)),
    async put(row) {
      enforceRecordSize(row);
      const { partition, sort, version, due = null, body } = row;
      return write((row.creates ?? version === 1) ? 'insert' : 'update', [
        due,
        body,
        partition,
        sort,
        version,
      ]);
    },
    delete: ({ partition, sort }, version) => write('delete', [partition, sort, version]),
    range: ({ partition, from = '', to = LAST_CHARACTER, descending, limit = -1 }) =>
      read([], () => {
        const found = prepared(descending ? 'descending' : 'ascending').all([
          partition,
          from,
          to,
          limit,
        ]) as Columns[];
        return found.map((columns) => rowOf(partition, columns));
      }),
    due: (by) =>
      read([], () => {
        const found = prepared('due').all([by]) as [string, string, number][];
        return found.map(([partition, sort, due]): DueKey => ({ partition, sort, due }));
      }),
    close() {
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

function rowOf(partition: string, [sort, version, due, body]: Columns): Row {
  return { partition, sort, version, body, due: due ?? undefined };
}
