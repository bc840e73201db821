import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { watch } from 'chokidar';
import { stop as stopBundler } from 'esbuild';
import type { LoadedFile } from '../runner/project/file-loader.ts';
import { configFilesIn, findDagFiles } from '../runner/project/find-files.ts';
import { assembleProject, type Project } from '../runner/project/project.ts';
import type { Code, LoadedConfig } from './code.ts';
import type { Paths } from './workspace.ts';

/** An editor saves in several steps. */
const SETTLE_MS = 100;
/** A file that hangs holds the others back for no longer than this. */
const STRAGGLER_MS = 2000;

export interface ProjectListener {
  /** `config` is the last good one. `complete` is false while some file is still loading. Calls do not overlap. */
  onProject(project: Project, config: LoadedConfig, complete: boolean): Promise<void>;
  onError: (error: unknown) => void;
}

/** Loads the project, and again whatever a change touches. Returns the function that stops it. */
export async function watchProject(
  { root, dags }: Paths,
  code: Code,
  listener: ProjectListener,
): Promise<() => Promise<void>> {
  let goodConfig = await code.loadConfig();
  let lastConfig = goodConfig;
  let configLoading: Promise<LoadedConfig> | undefined;
  const loaded = new Map<string, LoadedFile>();
  const loading = new Map<string, Promise<LoadedFile>>();
  const changed = new Set<string>();
  // Each path is watched from its folder, as a checkout may remove it and make it anew.
  const outside = new Set([dirname(dags), root, ...configFilesIn(root)]);
  let publishing = Promise.resolve();
  let settling: NodeJS.Timeout | undefined;
  let straggling: NodeJS.Timeout | undefined;
  let stopped = false;

  const isComplete = (): boolean => loading.size === 0 && !configLoading;

  function publish(): void {
    clearTimeout(straggling);
    straggling = undefined;
    if (stopped) return;
    const complete = isComplete();
    if (complete) void stopBundler();
    const files = [...loaded.values()].sort((a, b) => (a.file < b.file ? -1 : 1));
    publishing = publishing
      .then(() => {
        const project = assembleProject(files, root, goodConfig.settings);
        project.mistakes.unshift(...lastConfig.mistakes);
        return listener.onProject(project, goodConfig, complete);
      })
      .catch(listener.onError);
  }

  function afterLoad(inputs: readonly string[]): void {
    inputs.forEach(watchHelper);
    if (isComplete()) publish();
    else straggling ??= setTimeout(publish, STRAGGLER_MS);
  }

  async function loadConfig(): Promise<void> {
    const attempt = (configLoading = code.readConfig());
    const result = await attempt;
    if (configLoading !== attempt || stopped) return;
    configLoading = undefined;
    lastConfig = result;
    if (result.mistakes.length === 0) goodConfig = result;
    afterLoad(result.inputs);
  }

  async function load(file: string): Promise<void> {
    const attempt = code.loadFile(file, 'dags');
    loading.set(file, attempt);
    const result = await attempt;
    if (loading.get(file) !== attempt || stopped) return;
    loading.delete(file);
    loaded.set(file, withLastGood(result, loaded.get(file)));
    afterLoad(result.inputs);
  }

  function reload(): void {
    const files = new Set(existsSync(dags) ? findDagFiles(dags) : []);
    for (const known of [loaded, loading])
      for (const file of known.keys()) if (!files.has(file)) known.delete(file);
    for (const file of files) {
      const last = loaded.get(file);
      const current =
        last?.mistakes.length === 0 && !last.inputs.some((input) => changed.has(input)) && !changed.has(file);
      if (!current) load(file).catch(listener.onError);
    }
    const configInputs = [...configFilesIn(root), ...lastConfig.inputs];
    if (lastConfig !== goodConfig || configInputs.some((input) => changed.has(input)))
      loadConfig().catch(listener.onError);
    changed.clear();
    if (isComplete()) publish();
  }

  function watchHelper(file: string): void {
    if (isInDags(file) || file.includes('/node_modules/') || outside.has(file)) return;
    outside.add(file).add(dirname(file));
    watcher.add([file, dirname(file)]);
  }

  const isInDags = (path: string): boolean => `${path}/`.startsWith(`${dags}/`);
  const ignored = (path: string): boolean =>
    isInDags(path) ? /\/(node_modules|\.[^/]+)(\/|$)/.test(path.slice(dags.length)) : !outside.has(path);
  const watcher = watch([...new Set([dirname(dags), root])], { ignoreInitial: true, ignored });
  watcher.on('error', listener.onError).on('all', (_event, path) => {
    changed.add(path);
    clearTimeout(settling);
    settling = setTimeout(reload, SETTLE_MS);
  });
  await new Promise<void>((resolve) => watcher.on('ready', resolve));
  goodConfig.inputs.forEach(watchHelper);
  reload();

  return async () => {
    stopped = true;
    clearTimeout(settling);
    clearTimeout(straggling);
    await watcher.close();
    await publishing;
  };
}

/** A bad edit does not take a running DAG down: its last good version stays until the file is mended. */
function withLastGood(next: LoadedFile, last: LoadedFile | undefined): LoadedFile {
  if (next.mistakes.length === 0 || !last || last.specs.length === 0) return next;
  return { ...next, bundle: last.bundle, specs: last.specs, inputs: [...next.inputs, ...last.inputs] };
}
