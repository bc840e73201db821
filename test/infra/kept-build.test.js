import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { keptBuild } from '../../dist/infra/packaging/kept-build.js';
import { openScratch } from '../aws/bed/project.js';

const scratch = openScratch();
afterAll(scratch.remove);

function project(cache = 'cache/kept.json') {
  const folder = scratch.folder({
    'main.js': "import word from './word';\nconsole.log(word);",
    'word.js': "export default 'one';",
  });
  const options = { absWorkingDir: folder, entryPoints: ['main.js'], bundle: true, logLevel: 'silent' };
  return {
    at: (path) => join(folder, path),
    build: async (more) => (await keptBuild({ ...options, ...more }, join(folder, cache)))['main.js'],
  };
}

test('a build is reused until an input or an option changes', async () => {
  const { at, build } = project();
  const first = await build();
  const { ino } = statSync(at('cache/kept.json'));
  expect([await build(), statSync(at('cache/kept.json')).ino]).toEqual([first, ino]);

  writeFileSync(at('word.js'), "export default 'two';");
  expect(await build()).toBe(first.replace('one', 'two'));
  rmSync(at('word.js'));
  writeFileSync(at('word.ts'), "export default 'three';");
  expect(await build()).toContain('three');
  expect(await build({ banner: { js: '// Banner' } })).toContain('Banner');
});

test('a cache that cannot be read or written fails no build', async () => {
  expect(await project('main.js/kept.json').build()).toContain('one');
});
