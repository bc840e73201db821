import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/input-error.ts';

const EXTENSIONS = ['ts', 'mts', 'js', 'mjs'];
const SOURCE = /(?<!\.(d|test|spec))\.m?[jt]s$/;

/** The files that may export DAGs. Tests, hidden files and packages are left out. */
export function findDagFiles(path: string): string[] {
  if (!existsSync(path)) {
    throw new InputError(
      `There is no ${path}. Go to the project's folder, name the DAGs' folder with --dags, or start a project with "millrace init".`,
    );
  }
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      const inner = join(path, entry.name);
      if (entry.isDirectory()) return findDagFiles(inner);
      return SOURCE.test(entry.name) ? [inner] : [];
    })
    .sort();
}

export function configFilesIn(root: string): string[] {
  return EXTENSIONS.map((extension) => join(root, `millrace.config.${extension}`));
}
