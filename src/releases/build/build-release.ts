/** Makes a release for a stack. `cdk deploy` and `millrace push` both send what this builds. */
import { join, resolve } from 'node:path';
import { partition } from 'es-toolkit/array';
import pMap from 'p-map';
import type { Graph } from '../../core/graph/graph.ts';
import type { Release } from '../../core/releases/release.ts';
import { sourcesOf } from '../../api/project-files.ts';
import { idOfRelease } from '../../engine/records/releases.ts';
import { graphFor } from '../../engine/records/specs.ts';
import { bundlePortably } from '../../runner/project/bundle-file.ts';
import { bundlePath, BUNDLES_FOLDER, SOURCES_KIND } from '../layout.ts';
import { openShelf, requireFit, type BuiltLayer } from './layer-shelf.ts';
import type { CheckedProject, LayerSource, Target } from './layer-source.ts';
import { nodeLayers } from './node-packages.ts';
import { ownVersion } from './own-version.ts';
import type { Entry } from './pack-layer.ts';
import { projectFiles } from './project-files.ts';
import { pythonLayers } from './python/python-layers.ts';
import { splitEntries } from './split-entries.ts';

const AT_ONCE = { concurrency: 4 };

/** Each makes the layers of one kind of package. */
const PACKAGE_LAYERS: ((source: LayerSource) => Promise<BuiltLayer[]>)[] = [nodeLayers, pythonLayers];

export interface BuildOptions {
  /** The project's name on the stack. */
  name: string;
  target: Target;
  /** Further npm packages, which task code names only at run time. */
  packages: readonly string[];
  /** The state folder. Packed layers are kept in it. */
  home: string;
}

export interface BuiltRelease {
  id: string;
  release: Release;
  graphs: Graph[];
  layers: BuiltLayer[];
  /** Files that were left out because they look like secrets. */
  secrets: string[];
}

export async function buildRelease(project: CheckedProject, options: BuildOptions): Promise<BuiltRelease> {
  const { root, dags, settings, configFile } = project;
  const { name, target, home } = options;
  const imported = new Set(dags.flatMap(({ inputs }) => inputs));
  const { entries, secrets } = projectFiles(root, [home, resolve(root, settings.local.data)], imported);
  requireFit(entries);

  const packages = new Map(options.packages.map((one) => [one, root]));
  const bundles = await bundleAll(project, packages);
  const files = { root, dags: new Map(dags.map((dag) => [dag.spec.id, dag])), mistakes: [] };
  const released = dags.map(({ spec, file }) => ({
    id: spec.id,
    spec: graphFor(spec).hash,
    bundle: bundles.get(file)?.stamp ?? '',
    sources: sourcesOf(files, spec.id),
  }));
  const shown = new Set(released.flatMap(({ sources }) => sources));
  const [sources, others] = partition(entries, ({ path }) => shown.has(path));

  const shelf = openShelf(join(home, 'layers'));
  const packed: BuiltLayer[] = [];
  for (const make of PACKAGE_LAYERS) packed.push(...(await make({ ...project, target, shelf, packages })));
  const code = [...new Map([...bundles.values()].map((entry) => [entry.path, entry])).values()];
  requireFit([
    ...entries,
    ...code,
    ...packed.map(({ kind, folder = kind, bytes }) => ({ path: folder, bytes })),
  ]);
  const parts = Object.entries({ bundles: code, [SOURCES_KIND]: sources, files: others }).flatMap(
    ([kind, all]) => splitEntries(all).map((some) => ({ kind, some })),
  );
  const layers = [
    ...(await pMap(
      parts,
      ({ kind, some }) =>
        shelf.layer(
          { kind },
          some.map(({ path, stamp }) => [path, stamp]),
          () => some,
        ),
      AT_ONCE,
    )),
    ...packed,
  ];
  shelf.tidy();

  const release: Release = {
    project: name,
    target: { ...target, millrace: ownVersion() },
    dags: released,
    config: configFile && bundles.get(configFile)?.stamp,
    settings,
    layers: layers.map((layer) => ({ ...layer, archive: undefined })),
  };
  return {
    id: idOfRelease(release),
    release,
    graphs: dags.map(({ spec }) => graphFor(spec)),
    layers,
    secrets,
  };
}

/** Each file's bundle, whose stamp is its version. The packages that they need are added to `packages`. */
async function bundleAll(
  { root, dags, configFile, portable }: CheckedProject,
  packages: Map<string, string>,
): Promise<Map<string, Entry>> {
  const files = [...new Set([...dags.map(({ file }) => file), ...(configFile ? [configFile] : [])])];
  async function bundleOf(file: string): Promise<{ file: string; version: string; contents: string }> {
    const ready = portable.get(file);
    if (ready) return { file, ...ready };
    const made = await bundlePortably(join(root, file), root, join(root, BUNDLES_FOLDER));
    for (const [name, importedFrom] of made.packages) packages.set(name, importedFrom);
    return { file, ...made };
  }
  const built = await pMap(files, bundleOf, AT_ONCE);
  return new Map(
    built.map(({ file, version, contents: text }) => [
      file,
      { path: bundlePath(version), bytes: Buffer.byteLength(text), stamp: version, from: { text } },
    ]),
  );
}
