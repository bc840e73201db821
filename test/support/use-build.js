/** Tests name the sources, and run what the build made of them: Node runs that as it is, and vitest would transform it. */
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMPILED = JSON.parse(readFileSync(join(ROOT, 'tsconfig.json'), 'utf8')).include;

const isIn = (folder, file) => file.startsWith(join(ROOT, folder, '/'));

export const useBuild = {
  name: 'use-build',
  enforce: 'pre',
  resolveId(path, importer = '') {
    if (!path.startsWith('.') || !isIn('test', importer)) return undefined;
    const source = resolve(dirname(importer), path);
    if (!COMPILED.some((folder) => isIn(folder, source))) return undefined;
    // Only a module that vitest has transformed can be mocked.
    if (readFileSync(importer, 'utf8').includes('vi.mock(')) return undefined;
    return join(ROOT, 'dist', relative(ROOT, source)).replace(/\.ts$/, '.js');
  },
};

/** Vitest calls this before any test, so that none runs old code. */
export function setup() {
  const changedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const builtAt = changedAt('dist/bundled/index.js');
  const sources = COMPILED.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  if (sources.some((path) => changedAt(path) > builtAt))
    execSync('npm run --silent compile', { cwd: ROOT, stdio: 'inherit' });
}
