import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../core/base/errors.ts';

const CONFIG_EXTENSIONS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'];
const GENERATED = /^(node_modules|__pycache__|\..*)$/;

export function isSource(file: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx)$/i.test(file);
}

export function requireDags(path: string): void {
  if (existsSync(path)) return;
  throw new InputError(
    `There is no ${path}. Go to the project's folder, name the DAGs' folder with --dags, or start a project with "millrace init".`,
  );
}

/** Hidden folders, packages and caches hold nothing that a person wrote for a DAG. */
export function isPassedOver(folderName: string): boolean {
  return GENERATED.test(folderName);
}

/** Every file at or under a path, in order. Links are followed, and a folder that several lead to is read once. */
export function filesUnder(path: string, isSkipped: (folder: string) => boolean = () => false): string[] {
  const seen = new Set<string>();
  const links: string[] = [];

  function walk(at: string): string[] {
    try {
      const stats = statSync(at);
      if (!stats.isDirectory()) return stats.isFile() ? [at] : [];
      const real = realpathSync(at);
      if (seen.has(real) || (at !== path && (isPassedOver(basename(at)) || isSkipped(at)))) return [];
      seen.add(real);
      return readdirSync(at, { withFileTypes: true }).flatMap((entry) => {
        const inner = join(at, entry.name);
        if (!entry.isSymbolicLink()) return entry.isFile() ? [inner] : walk(inner);
        links.push(inner);
        return [];
      });
    } catch (error) {
      // A link may lead nowhere, and a checkout may remove a folder while it is read.
      if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
      throw error;
    }
  }

  const files = walk(path);
  for (const link of links) for (const file of walk(link)) files.push(file);
  return files.sort();
}

/** The files that may export DAGs, and those that a person may think do. */
export function findDagFiles(path: string): string[] {
  return filesUnder(path).filter((file) => file === path || isCandidate(file));
}

export function isCandidate(file: string): boolean {
  const name = basename(file);
  return (
    !name.startsWith('.') &&
    (isSource(name) || /^[^.]*$|\.(py|zip|txt|typescript|javascript)$|[. ]$/i.test(name))
  );
}

export function configFilesIn(root: string): string[] {
  return CONFIG_EXTENSIONS.map((extension) => join(root, `millrace.config.${extension}`));
}

/** Files that are named as the config is, and that are not read. */
export function misnamedConfigsIn(root: string): string[] {
  const known = configFilesIn(root);
  return readdirSync(root)
    .filter((name) => /^millrace[._-]config\.([cm]?[jt]sx?|json|ya?ml|toml)$/i.test(name))
    .map((name) => join(root, name))
    .filter((file) => !known.includes(file));
}
