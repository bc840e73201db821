/** Where a project lists its Python packages. uv reads the lists, and this only finds them. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { InputError } from '../../../core/base/errors.ts';
import { hashOf } from '../../../engine/store/format.ts';
import { folderAbove } from '../../../runner/project/folder-above.ts';
import { fileEntry } from '../pack-layer.ts';

/** The files by which a folder is a Python project. */
const PROJECT_FILES = ['pyproject.toml', 'uv.toml', 'setup.py', 'setup.cfg'];
const PATH_IN_TOML = /["'](?:[^"'\n]*file:\/\/)?([^"'\n:]+)["']/g;
const PATH_IN_LIST = /^\s*(?:.*file:(?:\/\/)?|--[\w-]+[ =]|-\w)?\s*(.+?)(?:\[.*\])?(?:\s+[#;].*)?\s*$/gm;

export type Requirements = {
  /** It changes whenever the lists do, or the lists and wheels that they name. */
  stamp: string;
} & (
  | { lockFolder: string }
  /** Arguments of `uv pip install`. A project with no packages has none. */
  | { lists: string[] }
);

export function requirementsOf(root: string): Requirements {
  const [pyproject, list] = [textOf(join(root, 'pyproject.toml')), join(root, 'requirements.txt')];
  const hasTable = (name: string): boolean =>
    new RegExp(`^\\s*\\[\\s*${name}\\s*[\\].]`, 'm').test(pyproject);
  const lockFolder = lockFolderOf(root);
  if (lockFolder !== undefined)
    return { lockFolder, stamp: stampOf([root, lockFolder, join(lockFolder, 'uv.lock')], root) };

  const lists = [
    ...(hasTable('project') ? ['-r', 'pyproject.toml'] : []),
    ...(existsSync(list) ? ['-r', 'requirements.txt'] : []),
  ];
  if (lists.length === 0 && (hasTable('tool.poetry') || existsSync(join(root, 'Pipfile'))))
    throw new InputError(
      'uv cannot read the packages of Poetry or Pipenv. Export them to requirements.txt, or list them under [project] in pyproject.toml.',
    );
  // Tasks can import from the project's folder as it is, but from `src` only if the project is installed.
  if (hasTable('project') && hasTable('build-system') && existsSync(join(root, 'src'))) lists.push('-e', '.');
  return { lists, stamp: stampOf([root, list], root) };
}

/** The members of a workspace share the lock at its top. */
function lockFolderOf(root: string): string | undefined {
  const folder = existsSync(join(root, 'pyproject.toml')) ? folderAbove(root, 'uv.lock') : undefined;
  if (folder === undefined || folder === root) return folder;
  return textOf(join(folder, 'uv.lock')).includes(`"${relative(folder, root)}"`) ? folder : undefined;
}

/** It follows whatever looks like a path, since one too many costs only an install that was not needed. */
function stampOf(starts: readonly string[], root: string): string {
  const stamps = new Map<string, string>();
  function visit(path: string): void {
    const stats = stamps.has(path) || !existsSync(path) ? undefined : statSync(path);
    if (stats?.isDirectory()) {
      for (const name of readdirSync(path).sort())
        if (PROJECT_FILES.includes(name) || name.endsWith('.whl')) visit(join(path, name));
    } else if (stats && path.endsWith('.whl')) stamps.set(path, fileEntry(path, path).stamp);
    else if (stats?.isFile()) {
      const text = textOf(path);
      stamps.set(path, text);
      const isList = !/\.(toml|lock|cfg|py)$/.test(path);
      const named = new Set(
        [...text.matchAll(isList ? PATH_IN_LIST : PATH_IN_TOML)].map(([, one = '']) => one),
      );
      for (const name of named)
        for (const from of isList ? [dirname(path), root] : [dirname(path)])
          if (isList || /(^|\/)\.*[^.]*$|\.(whl|txt|in)$/.test(name)) visit(resolve(from, name));
    }
  }
  starts.forEach(visit);
  return hashOf(JSON.stringify([...stamps]));
}

/** PowerShell writes `pip freeze > requirements.txt` in UTF-16. */
function textOf(file: string): string {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.of();
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
}
