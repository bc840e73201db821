/** Installs the packages that task code needs, for Lambda's platform and at the project's own versions. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../core/base/errors.ts';
import { folderAbove } from '../../runner/project/folder-above.ts';
import type { BuiltLayer } from './layer-shelf.ts';
import type { LayerSource } from './layer-source.ts';
import { entriesIn } from './pack-layer.ts';

interface Manifest {
  name?: string;
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  overrides?: unknown;
}

function manifestIn(folder: string): Manifest {
  const file = join(folder, 'package.json');
  return existsSync(file) ? (JSON.parse(new TextDecoder().decode(readFileSync(file))) as Manifest) : {};
}

export async function nodeLayers({
  root,
  target,
  packages: wanted,
  shelf,
}: LayerSource): Promise<BuiltLayer[]> {
  if (wanted.size === 0) return [];
  const project = folderAbove(root, 'package-lock.json') ?? folderAbove(root, 'package.json') ?? root;
  const { dependencies, devDependencies, overrides } = manifestIn(project);
  const declared = { ...devDependencies, ...dependencies };
  const specs = [...wanted]
    .sort()
    .map(([name, from]) => [name, specOf(name, from, declared[name], project)] as const);

  const files: Record<string, string> = {
    'package.json': JSON.stringify({ dependencies: Object.fromEntries(specs), overrides }),
  };
  // npm keeps the locked versions of what is still needed, and drops the rest.
  for (const file of ['package-lock.json', '.npmrc'])
    if (existsSync(join(project, file))) files[file] = readFileSync(join(project, file), 'utf8');
  const archives = specs.map(
    ([, spec]) =>
      spec.startsWith('file:') && statSync(spec.slice('file:'.length), { throwIfNoEntry: false })?.mtimeMs,
  );
  const layer = await shelf.layer(
    { kind: 'node', folder: 'node_modules' },
    [files, archives, target.cpu],
    (folder) => {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
      return entriesIn(install(folder, [...wanted.keys()], target.cpu), 'node_modules');
    },
  );
  return [layer];
}

function install(folder: string, names: readonly string[], cpu: string): string {
  const platform = ['--os=linux', `--cpu=${cpu}`, '--libc=glibc'];
  const quietly = [
    '--ignore-scripts',
    '--no-bin-links',
    '--install-links',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  const npm = spawnSync('npm', ['install', `--prefix=${folder}`, ...platform, ...quietly], {
    cwd: folder,
    encoding: 'utf8',
  });
  if (npm.status !== 0) {
    throw new InputError(
      `npm could not install ${names.join(', ')} for Lambda:\n${npm.error?.message ?? npm.stderr}`,
    );
  }
  const modules = join(folder, 'node_modules');
  rmSync(join(modules, '.package-lock.json'), { force: true });
  refuseUnbuilt(modules);
  return modules;
}

/** A package from a file, a URL or git keeps its source. Any other is pinned to what is installed. */
function specOf(name: string, from: string, declared: string | undefined, project: string): string {
  if (declared?.startsWith('file:')) return `file:${resolve(project, declared.slice('file:'.length))}`;
  if (declared && /^(git|https?:|[\w.-]+\/)/.test(declared)) return declared;
  const holder = folderAbove(from, join('node_modules', name));
  if (!holder) throw new InputError(`The package "${name}" is not installed. Run "npm install ${name}".`);
  const { name: realName = name, version = '*' } = manifestIn(join(holder, 'node_modules', name));
  return realName === name ? version : `npm:${realName}@${version}`;
}

/** Install scripts would build for this machine, so none is run, and a package must bring its binary. */
function refuseUnbuilt(modules: string): void {
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  const binaries = files.filter((file) => file.endsWith('.node'));
  for (const folder of files.filter((file) => basename(file) === 'binding.gyp').map(dirname)) {
    const isPackage = /^(.*node_modules\/)?(@[^/]+\/)?[^/]+$/.test(folder);
    if (!isPackage || binaries.some((file) => file.includes(basename(folder)))) continue;
    throw new InputError(
      `The package "${folder}" compiles itself when installed, which cannot be done for Lambda here. Use one that ships binaries.`,
    );
  }
}
