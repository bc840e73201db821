/** How a bundle reaches npm packages. They are never bundled, so native ones work. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { OnResolveArgs, OnResolveResult, Plugin } from 'esbuild';
import { folderAbove } from './folder-above.ts';

const OWN_CODE = new URL('../..', import.meta.url);
/** The same code with a file for each module, so that a bundle can take only those that it uses. */
const OWN_MODULES = fileURLToPath(new URL('../src/', OWN_CODE));

/** Millrace is always the copy that is running, whether or not the project has one installed. */
const OWN_ENTRIES = new Map([
  ['millrace', 'index.js'],
  ['millrace/databricks', 'integrations/databricks/index.js'],
  ['millrace/aws', 'integrations/aws/index.js'],
]);

/** Whether a bundle's import, by URL or by path, is of `millrace` itself. */
export function isOwnEntry(imported: string): boolean {
  return (
    (imported.startsWith('file:') ? imported : pathToFileURL(imported).href) ===
    new URL('index.js', OWN_CODE).href
  );
}

function isUsersFile(path: string): boolean {
  return !path.includes('/node_modules/') && !path.startsWith(OWN_MODULES);
}

type Link = (file: string, how: OnResolveArgs) => OnResolveResult | undefined;

function linker(linkOwn: Link, linkPackage: Link): Plugin {
  const inner = Symbol('inner');
  return {
    name: 'link-packages',
    setup(plugin) {
      // Millrace's modules do nothing by being imported, so a bundle leaves out those that it does not use.
      plugin.onResolve({ filter: /^\./ }, ({ path, importer, resolveDir }) =>
        importer.startsWith(OWN_MODULES) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
      );
      plugin.onResolve({ filter: /^[^./]/ }, async (how) => {
        const { path, kind, resolveDir, importer } = how;
        if (how.pluginData === inner) return undefined;
        const own = OWN_ENTRIES.get(path);
        if (own) return linkOwn(own, how);
        const found = await plugin.resolve(path, { kind, resolveDir, importer, pluginData: inner });
        const isPackage = found.path.includes('/node_modules/') && /\.([cm]?js|node)$/.test(found.path);
        return isPackage ? linkPackage(found.path, how) : undefined;
      });
    },
  };
}

const byPath: Link = (file, { kind }) => ({
  path: kind.startsWith('require') ? file : pathToFileURL(file).href,
  external: true,
});

/** For this machine: each package stays where it is installed. */
export const linkInPlace = linker(
  (entry, how) => byPath(fileURLToPath(new URL(entry, OWN_CODE)), how),
  byPath,
);

/** For another machine: Millrace and what it needs are bundled, and the user's packages are noted for installing. */
export function linkByName(packages: Map<string, string>): Plugin {
  return linker(
    (entry) => ({ path: join(OWN_MODULES, entry) }),
    (file, { path, importer, resolveDir }) => {
      if (!isUsersFile(importer)) return undefined;
      const name = packageOf(path);
      packages.set(name, resolveDir);
      // Node, unlike the bundler, does not complete a path such as "lodash/get".
      const within = file.slice(file.lastIndexOf('/node_modules/') + '/node_modules/'.length);
      return {
        path: path !== name && within.startsWith(path) && !hasExports(file, within, name) ? within : path,
        external: true,
      };
    },
  );
}

function hasExports(file: string, within: string, name: string): boolean {
  const manifest = readFileSync(join(file.slice(0, -within.length), name, 'package.json'), 'utf8');
  return 'exports' in (JSON.parse(manifest) as object);
}

function packageOf(specifier: string): string {
  return /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
}

/** Notes the installed packages that a file names to `require`, `require.resolve` or `import.meta.resolve`. */
export function namedAtRunTime(file: string, packages: Map<string, string>): void {
  if (!isUsersFile(file) || !existsSync(file)) return;
  const calls =
    /(?:\brequire|(?:\brequire|import\.meta|\))\s*\.resolve|import\.meta\.url\))\(\s*['"`]([^'"`./][^'"`]*)/g;
  for (const [, specifier = ''] of readFileSync(file, 'utf8').matchAll(calls)) {
    const name = packageOf(specifier);
    if (!OWN_ENTRIES.has(name) && folderAbove(dirname(file), join('node_modules', name)))
      packages.set(name, dirname(file));
  }
}
