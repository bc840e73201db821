import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { tableLayout } from '../../src/aws/layout.ts';
import { blobPrefixes, partitions } from '../../src/engine/store/keys.ts';
import { unpackBody } from '../../src/engine/store/record-size.ts';
import { inRepo } from '../aws/bed/project.js';
import { FIXTURES, readLines } from './dump.js';
import { compareVersions } from './projects.js';

const versions = readdirSync(FIXTURES).sort(compareVersions);
const dumpOf = (version) =>
  ['table', 'blobs'].map((file) => readLines(join(FIXTURES, version, `aws/${file}.jsonl`)));
const [items, blobs] = dumpOf(versions.at(-1));
const bodyOf = ({ body }) => (body.B ? unpackBody(body.B) : body.S);

test("the newest fixture is of the package's version", () => {
  expect(versions.at(-1)).toBe(JSON.parse(readFileSync(inRepo('package.json'), 'utf8')).version);
});

test('the newest dump holds every kind of record and of blob', () => {
  const lacking = (prefixes, keys) =>
    Object.values(prefixes).filter((prefix) => !keys.some((key) => key.startsWith(prefix)));
  expect([
    ...lacking(
      partitions,
      items.map((item) => item[tableLayout.partition].S),
    ),
    ...lacking(
      blobPrefixes,
      blobs.map(({ Key }) => Key),
    ),
  ]).toEqual([]);
});

test("the newest dump's runs hold the fields that only some features write", () => {
  const runs = items
    .filter((item) => item[tableLayout.partition].S.startsWith(partitions.runs))
    .map((item) => JSON.parse(bodyOf(item)).value);
  const fields = runs.flatMap((run) =>
    Object.entries({ ...run, ...run.asked, ...run.backfill }).flatMap(([name, value]) => (value ? name : [])),
  );
  const wanted =
    'maps slice setUp triggeredBy releases pins storedIds basis revisions isRefresh updates notes';
  expect(wanted.split(' ').filter((name) => !fields.includes(name))).toEqual([]);
});

test('no fixture holds a path of the machine that made it', () => {
  const files = readdirSync(FIXTURES, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const texts = [
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
    ...versions
      .map(dumpOf)
      .flatMap(([records, objects]) => [
        ...records.map(bodyOf),
        ...objects.flatMap(({ B }) => (B ? gunzipSync(B).toString('latin1') : [])),
      ]),
  ];
  expect(
    texts.flatMap((text) => text.match(/\/(tmp|home|root|Users|var)\/[\w.-]+\/|node_modules/g) ?? []),
  ).toEqual([]);
});
