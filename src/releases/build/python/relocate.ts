/** Takes this machine's paths and times out of installed packages, so that they work on a runner and each build is the same. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../../core/base/errors.ts';
import { PYTHON_FOLDER } from '../../layout.ts';

const NOTES = ['direct_url.json', 'uv_cache.json', 'uv_build.json'];
/** Python's expression for the release's folder. */
const RELEASE = `__import__('os').path.normpath(__import__('sys').prefix + '/${relative(PYTHON_FOLDER, '.')}')`;

/** `packages` is the path of `site-packages` in the virtual environment. */
export function relocate(environment: string, packages: string, root: string): void {
  const folder = join(environment, packages);
  const toRelease = relative(join(PYTHON_FOLDER, packages), '.');
  for (const info of readdirSync(folder).filter((name) => name.endsWith('.dist-info'))) {
    const has = readdirSync(join(folder, info));
    const read = (name: string): string => readFileSync(join(folder, info, name), 'utf8');
    const rows = read('RECORD').split('\n');
    const pathOf = (row: string): string => row.split(',')[0] ?? '';
    const origin = (has.includes('direct_url.json') ? JSON.parse(read('direct_url.json')) : {}) as {
      url: string;
      dir_info?: { editable?: boolean };
    };
    const gone = NOTES.map((name) => `${info}/${name}`);
    let pointers: string[] = [];
    if (origin.dir_info?.editable) {
      requireShipped(info.split('-')[0] ?? '', fileURLToPath(origin.url), read('WHEEL'), root);
      pointers = rows.map(pathOf).filter((path) => /^[^/]+\.(pth|py)$/.test(path));
    }
    // An editable package is a pointer to its source, which the release holds among the project's files.
    for (const path of pointers) {
      const text = readFileSync(join(folder, path), 'utf8');
      const moved = text
        .replaceAll(`'${root}`, `${RELEASE} + '`)
        .replace(/^\/.*/gm, (line) => join(toRelease, relative(root, line)));
      replace(join(folder, path), moved);
    }
    for (const path of gone) rmSync(join(folder, path), { force: true });
    const kept = rows
      .filter((row) => !gone.includes(pathOf(row)))
      .map((row) => (pointers.includes(pathOf(row)) ? `${pathOf(row)},,` : row));
    replace(join(folder, info, 'RECORD'), kept.join('\n'));
  }
}

function requireShipped(name: string, source: string, wheel: string, root: string): void {
  const path = relative(root, source);
  const fault =
    path.split('/')[0] === '..'
      ? `is installed from ${path}, which is outside the project's folder`
      : !/^Tag: .*-none-any\s*$/m.test(wheel) && 'has code that is compiled for this machine';
  if (fault)
    throw new InputError(`The Python package "${name}" ${fault}. Build a wheel of it, and require that.`);
}

/** The file may be a hard link into uv's cache, which must not change. */
function replace(file: string, text: string): void {
  rmSync(file);
  writeFileSync(file, text);
}
