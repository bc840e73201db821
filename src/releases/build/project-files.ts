import { existsSync, readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { RELEASE_FOLDER } from '../layout.ts';
import { fileEntry, type Entry } from './pack-layer.ts';

const NEVER = new Set(['node_modules', 'cdk.out', '.git', '__pycache__', RELEASE_FOLDER]);
const TESTS = ignore().add([
  '*.test.?s',
  '*.spec.?s',
  '*.test.??s',
  '*.spec.??s',
  '*.test.?sx',
  '*.spec.?sx',
  '__tests__/',
  'test_*.py',
  '*_test.py',
  'conftest.py',
]);
const SECRETS = ignore().add([
  '*.env',
  '*.p12',
  '*.pfx',
  '*.tfstate',
  '*.tfstate.*',
  'credentials.json',
  'secrets.json',
  'secrets.y*ml',
  'secrets.toml',
]);
/** In a file of its own, or in a string of JSON. A certificate has no such line, and tasks often need one. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\[rn])+[\w+/:,\s-]{40}/;
const KEY_FILE_BYTES = 32 * 1024;

/** The verdict of one `.gitignore`, if it has a pattern for the path. */
type IsIgnored = (path: string, isFolder: boolean) => boolean | undefined;

export interface ReleaseFiles {
  entries: Entry[];
  /** Files that were left out because they look like secrets. */
  secrets: string[];
}

/**
 * The files that tasks may read or run. Hidden files, tests, secrets and what git ignores stay behind, unless
 * `.millraceignore` says otherwise. `imported` are those that DAGs use, and so are no tests.
 */
export function projectFiles(
  root: string,
  leftOut: readonly string[],
  imported: ReadonlySet<string>,
): ReleaseFiles {
  const found: ReleaseFiles = { entries: [], secrets: [] };
  const [own] = rulesIn(root, '.millraceignore');
  // A dbt project's tests check its data, and tasks run them.
  const testFolders = existsSync(join(root, 'dbt_project.yml')) ? [] : ['test/', 'tests/'];

  function isLeftOut(file: string, stats: Stats, rules: readonly IsIgnored[]): boolean {
    const path = relative(root, file) + (stats.isDirectory() ? '/' : '');
    // As in git, the nearest file that has a verdict decides.
    const verdict = rules
      .map((isIgnored) => isIgnored(file, stats.isDirectory()))
      .find((one) => one !== undefined);
    if (basename(file).startsWith('.') || verdict) return true;
    if (!stats.isFile()) return false;
    if (imported.has(file)) return false;
    if (TESTS.ignores(path) || testFolders.some((folder) => path.startsWith(folder))) return true;
    const isSecret =
      SECRETS.ignores(path) ||
      (stats.size <= KEY_FILE_BYTES && PRIVATE_KEY.test(readFileSync(file, 'latin1')));
    if (isSecret) found.secrets.push(path);
    return isSecret;
  }

  function visit(folder: string, inherited: readonly IsIgnored[], above: readonly string[]): void {
    const real = realpathSync(folder);
    // A link may lead back to a folder that holds it.
    if (above.some((one) => `${one}/`.startsWith(`${real}/`))) return;
    const rules = [...rulesIn(folder), ...inherited];
    for (const name of readdirSync(folder).sort()) {
      const file = join(folder, name);
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats || NEVER.has(name) || leftOut.includes(file)) continue;
      if (own?.(file, stats.isDirectory()) ?? isLeftOut(file, stats, rules)) continue;
      // A Python environment is built for this machine.
      if (stats.isDirectory() && !existsSync(join(file, 'pyvenv.cfg'))) visit(file, rules, [...above, real]);
      if (stats.isFile()) found.entries.push(fileEntry(relative(root, file), file));
    }
  }
  visit(root, rulesAbove(root), []);
  return found;
}

function rulesIn(folder: string, name = '.gitignore'): IsIgnored[] {
  const file = join(folder, name);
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
