/**
 * Joins the compiled modules into `dist/bundled/`, which is what users run. A command needs hundreds of modules, and
 * Node takes longer to find and link their files than to do the command's work.
 */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { REQUIRE_BANNER } from '../dist/src/runner/project/bundle-file.js';

const DIST = fileURLToPath(new URL('../dist/', import.meta.url));
const BUNDLED = join(DIST, 'bundled');

/** They share their modules, so a DAG file and the child that loads it see one Millrace. */
const ENTRIES = [
  'src/index',
  'src/testing/index',
  'src/integrations/aws/index',
  'src/integrations/databricks/index',
  'src/cli/main',
  'src/runner/process/child-main',
  'infra/packaging/main',
];

/** The libraries that most commands load. The others are native or seldom needed, and stay where they are installed. */
const JOINED =
  /^(commander|es-toolkit|fastest-levenshtein|hono|lru-cache|p-limit|p-map|p-retry|tinyqueue|valibot|zod|zod-openapi)(\/|$)/;

/** Stands for the path from a file of the bundle to `dist/`, until it is known which file a module is in. */
const TO_DIST = '<to dist>';

const plugin = {
  name: 'millrace',
  setup({ onResolve, onLoad }) {
    // An import would first scan each of these large CommonJS files for the names that it exports.
    onResolve({ filter: /^(esbuild|libsql)$/ }, ({ path, namespace }) =>
      namespace === 'file' ? { path, namespace: 'required' } : { external: true },
    );
    onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
      importer.startsWith(DIST) && !JOINED.test(path) ? { external: true } : undefined,
    );
    // `bundled/` stands in for `src/`, with each entry at the same path. A module that asks where it is gets its place there.
    onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (!path.startsWith(DIST)) return undefined;
      const place = `${TO_DIST}/${relative(DIST, path).replace(/^src\//, 'bundled/')}`;
      const banner = `const __url = new URL(${JSON.stringify(place)}, import.meta.url).href;`;
      const source = readFileSync(path, 'utf8');
      if (!source.includes('import.meta.url')) return undefined;
      return { contents: (await transform(source, { banner, define: { 'import.meta.url': '__url' } })).code };
    });
  },
};

const { outputFiles } = await build({
  entryPoints: ENTRIES.map((entry) => ({ in: join(DIST, `${entry}.js`), out: entry.replace(/^src\//, '') })),
  absWorkingDir: DIST,
  outdir: BUNDLED,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  write: false,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  mainFields: ['module', 'main'],
  // Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: REQUIRE_BANNER },
  plugins: [plugin],
  logLevel: 'warning',
});

rmSync(BUNDLED, { recursive: true, force: true });
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text.replaceAll(TO_DIST, relative(dirname(path), DIST)));
}
