/** A local release names the folders of the machine that made it. This gives a fixture others, as if it had been made there. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Database from 'libsql';
import { hashOf } from '../../dist/src/engine/store/format.js';

/** `folders` maps each real one to its stand-in. A blob is named by its hash, so that changes too, wherever it is named. */
export function relocate(fixture, folders) {
  const changes = new Map(Object.entries(folders));
  const changed = (text) => [...changes].reduce((now, [from, to]) => now.replaceAll(from, to), text);
  const files = readdirSync(fixture, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('state.db'))
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => ({ path, text: readFileSync(path, 'utf8') }));
  // A manifest names its layers.
  for (const kind of ['layers', 'manifests'])
    for (const { path, text } of files.filter((file) => file.path.includes(`/releases/${kind}/`))) {
      const hash = basename(dirname(path));
      changes.set(hash, hashOf(changed(text)).slice(0, hash.length));
    }

  rmSync(join(fixture, 'state/blobs/releases'), { recursive: true });
  for (const { path, text } of files) {
    mkdirSync(dirname(changed(path)), { recursive: true });
    writeFileSync(changed(path), changed(text));
  }
  const database = new Database(join(fixture, 'state/state.db'));
  for (const change of changes)
    database
      .prepare('UPDATE records SET sort = replace(sort, ?1, ?2), body = replace(body, ?1, ?2)')
      .run(change);
  // The same records, without the write-ahead log and the free pages.
  database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE);');
}
