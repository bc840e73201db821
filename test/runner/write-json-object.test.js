import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeJsonObject } from '../../src/runner/write-json-object.ts';
import { createProject } from '../support/project.js';

test('a large input is on disk before the next is loaded', async () => {
  const project = createProject();
  const large = 'x'.repeat(900_000);
  async function* values() {
    yield JSON.stringify(large);
    expect(statSync(project.path('inputs')).size).toBeGreaterThan(large.length);
    yield* [undefined, '[1]'];
  }
  await writeJsonObject(project.path('inputs'), ['a', 'b "', 'c'], values());
  expect(JSON.parse(project.read('inputs'))).toEqual({ a: large, 'b "': null, c: [1] });
});
