import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tableLayout } from '../../src/aws/layout.ts';
import { blobPrefixes, partitions } from '../../src/engine/store/keys.ts';
import { unpackBody } from '../../src/engine/store/record-size.ts';
import { FIXTURES, readLines } from './dump.js';

const versions = readdirSync(FIXTURES).map((version) => join(FIXTURES, version));
const [items, blobs] = ['aws/table.jsonl', 'aws/blobs.jsonl'].map((file) =>
  versions.flatMap((folder) => readLines(join(folder, file))),
);

/** No released version has stored these yet. */
const UNRELEASED = [
  partitions.variables,
  partitions.links,
  partitions.projects,
  partitions.releases,
  partitions.changes,
  partitions.datasets,
  partitions.autoRefresh,
  partitions.updates,
  partitions.takenUpdates,
  partitions.failures,
];

test('the dumps hold every kind of record and of blob', () => {
  const lacking = (prefixes, keys) =>
    Object.values(prefixes).filter((prefix) => !keys.some((key) => key.startsWith(prefix)));
  expect(
    lacking(
      partitions,
      items.map((item) => item[tableLayout.partition].S),
    ),
  ).toEqual(UNRELEASED);
  expect(
    lacking(
      blobPrefixes,
      blobs.map(({ Key }) => Key),
    ),
  ).toEqual([blobPrefixes.releases]);
});

test('no fixture holds a path of the machine that made it', () => {
  const files = readdirSync(FIXTURES, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const texts = [
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
    ...items.flatMap(({ body }) => (body.B ? unpackBody(body.B) : [])),
  ];
  expect(
    texts.flatMap((text) => text.match(/\/(tmp|home|root|Users|var)\/[\w.-]+\/|node_modules/g) ?? []),
  ).toEqual([]);
});
