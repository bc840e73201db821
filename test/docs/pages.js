import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const names = ['README.md', ...readdirSync(inRepo('docs')).map((name) => `docs/${name}`)];

/** The text of each page, by its path. */
export const pages = new Map(
  names.filter((name) => name.endsWith('.md')).map((name) => [name, readFileSync(inRepo(name), 'utf8')]),
);

export function node(args, cwd) {
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
}

export function millrace(args, cwd) {
  return node([inRepo('bin/millrace.js'), ...args], cwd);
}
