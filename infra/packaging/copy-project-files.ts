import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { OWN_FOLDER } from '../../src/aws/layout.ts';

const NEVER = new Set(['node_modules', 'cdk.out', OWN_FOLDER]);

type IsIgnored = (path: string, isFolder: boolean) => boolean;

/** Copies the files that tasks may read or run. Hidden files, such as `.env`, and what git ignores stay behind. */
export function copyProjectFiles(root: string, to: string, leftOut: readonly string[]): void {
  function copy(folder: string, inherited: readonly IsIgnored[]): void {
    const rules = [...inherited, ...rulesIn(folder)];
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || name.startsWith('.') || NEVER.has(name) || leftOut.includes(path)) continue;
      if (rules.some((isIgnored) => isIgnored(path, stats.isDirectory()))) continue;
      // A Python environment is built for this machine.
      if (stats.isDirectory() && !existsSync(join(path, 'pyvenv.cfg'))) copy(path, rules);
      if (stats.isFile()) cpSync(path, join(to, relative(root, path)), { dereference: true });
    }
  }
  copy(root, rulesAbove(root));
}

function rulesIn(folder: string): IsIgnored[] {
  const file = join(folder, '.gitignore');
  if (!existsSync(file)) return [];
  const rules = ignore().add(readFileSync(file, 'utf8'));
  return [(path, isFolder) => rules.ignores(relative(folder, path) + (isFolder ? '/' : ''))];
}

/** The rules of the repository that the project lies in, if it lies in one. */
function rulesAbove(root: string): IsIgnored[] {
  const rules: IsIgnored[] = [];
  for (
    let folder = root;
    !existsSync(join(folder, '.git'));
    rules.push(...rulesIn((folder = dirname(folder))))
  ) {
    if (folder === dirname(folder)) return [];
  }
  return rules.filter((isIgnored) => !isIgnored(root, true));
}
