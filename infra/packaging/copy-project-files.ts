import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { OWN_FOLDER } from '../../src/aws/layout.ts';

const NEVER = new Set(['node_modules', 'cdk.out', OWN_FOLDER]);

/** The verdict of one `.gitignore`, if it has a pattern for the path. */
type IsIgnored = (path: string, isFolder: boolean) => boolean | undefined;

/** Copies the files that tasks may read or run. Hidden files, such as `.env`, and what git ignores stay behind. */
export function copyProjectFiles(root: string, to: string, leftOut: readonly string[]): void {
  function copy(folder: string, inherited: readonly IsIgnored[], above: readonly string[]): void {
    const real = realpathSync(folder);
    // A link may lead back to a folder that holds it.
    if (above.some((one) => `${one}/`.startsWith(`${real}/`))) return;
    // As in git, the nearest file that has a verdict decides.
    const rules = [...rulesIn(folder), ...inherited];
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || name.startsWith('.') || NEVER.has(name) || leftOut.includes(path)) continue;
      const verdicts = rules.map((isIgnored) => isIgnored(path, stats.isDirectory()));
      if (verdicts.find((verdict) => verdict !== undefined)) continue;
      // A Python environment is built for this machine.
      if (stats.isDirectory() && !existsSync(join(path, 'pyvenv.cfg'))) copy(path, rules, [...above, real]);
      if (stats.isFile()) cpSync(path, join(to, relative(root, path)), { dereference: true });
    }
  }
  copy(root, rulesAbove(root), []);
}

function rulesIn(folder: string): IsIgnored[] {
  const file = join(folder, '.gitignore');
  if (!existsSync(file)) return [];
  const rules = ignore().add(readFileSync(file, 'utf8'));
  return [
    (path, isFolder) => {
      const { ignored, unignored } = rules.test(relative(folder, path) + (isFolder ? '/' : ''));
      return ignored || unignored ? ignored : undefined;
    },
  ];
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
