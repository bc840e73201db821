import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { REPOSITORY } from '../support/project.js';
import { pageOf, pages } from './pages.js';

const exists = (path) => existsSync(join(REPOSITORY, path));

/** As GitHub makes them. */
function anchorsOf({ prose }) {
  return [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(pages)('$path links only to files and headings that exist', ({ path, prose }) => {
  const links = [...prose.matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(path), file) : path;
    return !exists(target) || (anchor !== undefined && !anchorsOf(pageOf(target)).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test.each(pages)('$path names only source files and npm scripts that exist', ({ spans, text }) => {
  const sources = spans.filter((span) =>
    /^(src|core|engine|runner|local|test|bench|web|scripts|functions|containers|examples\/dags)\/[\w./-]*$/.test(
      span,
    ),
  );
  expect(sources.filter((path) => !exists(path) && !exists(`src/${path}`))).toEqual([]);
  const scripts = [...text.matchAll(/npm run ([\w:-]+)/g)].map(([, name]) => name);
  expect(scripts.filter((name) => !(name in manifest.scripts))).toEqual([]);
});

test('the README leads to the index, and that to every page', () => {
  const [readme, ...docs] = pages;
  const index = pageOf('docs/README.md');
  expect(readme.prose).toContain(`](${index.path})`);
  const others = docs.map(({ path }) => basename(path)).filter((name) => name !== 'README.md');
  expect(others.filter((name) => !index.prose.includes(`](${name})`))).toEqual([]);
});
