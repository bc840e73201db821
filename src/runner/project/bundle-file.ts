/** Turns a user's file, with its helpers, into one module. Its hash is the code's version. */
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build, type BuildFailure, type Loader, type OnResolveResult, type Plugin, transform } from 'esbuild';
import { itemAt } from '../../core/item-at.ts';
import { hashOf } from '../../engine/records/format.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import type { Mistake } from './inspection.ts';

const OWN_PACKAGE = fileURLToPath(new URL('../../index.js', import.meta.url));

export interface Bundled {
  /** Absent for a file with mistakes, and for a helper, which can export no DAG. */
  bundle?: Bundle;
  /** The user's files that went into it. */
  inputs: string[];
  mistakes: Mistake[];
}

/** Packages stay where they are installed, so native ones work. `millrace` is always the copy that is running. */
const linkPackages: Plugin = {
  name: 'link-packages',
  setup(plugin) {
    plugin.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
      if (pluginData === linkPackages) return undefined;
      const linkTo = (file: string): OnResolveResult => ({
        path: kind.startsWith('require') ? file : pathToFileURL(file).href,
        external: true,
      });
      if (path === 'millrace') return linkTo(OWN_PACKAGE);
      const found = await plugin.resolve(path, { kind, resolveDir, importer, pluginData: linkPackages });
      if (!found.path.includes('/node_modules/') || !/\.([cm]?js|node)$/.test(found.path)) return undefined;
      return linkTo(found.path);
    });
  },
};

/** Code that looks for files beside itself must find the user's folder, not the bundle's. */
const keepLocations: Plugin = {
  name: 'keep-locations',
  setup(plugin) {
    plugin.onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
      const [file, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))];
      const url = JSON.stringify(pathToFileURL(path).href);
      const banner = `const __resolveHere = (name) => __resolveFrom(name, ${url});`;
      const define = {
        'import.meta.url': url,
        'import.meta.resolve': '__resolveHere',
        'import.meta.filename': file,
        'import.meta.dirname': folder,
        __filename: file,
        __dirname: folder,
      };
      const loader: Loader = path.endsWith('ts') ? 'ts' : 'js';
      try {
        return {
          contents: (
            await transform(source, { loader, define, banner, sourcefile: path, sourcemap: 'inline' })
          ).code,
        };
      } catch (error) {
        return { errors: (error as BuildFailure).errors };
      }
    });
  },
};

export async function bundleFile(file: string, root: string, into: string): Promise<Bundled> {
  try {
    const { outputFiles, metafile } = await build({
      entryPoints: [file],
      absWorkingDir: root,
      outfile: join(into, 'bundle.mjs'),
      bundle: true,
      write: false,
      metafile: true,
      platform: 'node',
      format: 'esm',
      target: `node${process.versions.node}`,
      conditions: [],
      sourcemap: 'inline',
      sourcesContent: false,
      logLevel: 'silent',
      banner: {
        js: [
          `const require = process.getBuiltinModule('node:module').createRequire(${JSON.stringify(file)});`,
          'const __resolveFrom = import.meta.resolve;',
        ].join(' '),
      },
      plugins: [linkPackages, keepLocations],
    });
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(root, input));
    const { exports, imports } = itemAt(Object.values(metafile.outputs), 0);
    if (!exports.includes('default') && !imports.some(({ path }) => path === pathToFileURL(OWN_PACKAGE).href))
      return { inputs, mistakes: [] };
    const { contents } = itemAt(outputFiles, 0);
    const version = hashOf(contents).slice(0, 12);
    const path = join(into, `${version}.mjs`);
    // The same bundle may be there already, and a child may be reading it.
    await writeFile(path, contents, { flag: 'wx' }).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    });
    return { bundle: { path, version }, inputs, mistakes: [] };
  } catch (error) {
    if (!(error instanceof Error && 'errors' in error)) throw error;
    const mistakes = (error as BuildFailure).errors.map(({ text, location }) => ({
      file: location ? resolve(root, location.file) : file,
      line: location?.line,
      message: text.startsWith('Could not resolve')
        ? `${text}. Mend the path, or install the package.`
        : text,
    }));
    return { inputs: [file, ...mistakes.map((mistake) => mistake.file)], mistakes };
  }
}
