import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { stop as stopBundler } from 'esbuild';
import pLimit from 'p-limit';
import type { LoadedFile } from '../runner/project/file-loader.ts';
import { configFilesIn, isCandidate, isSource } from '../runner/project/find-files.ts';
import { callsDag } from '../runner/project/look-alikes.ts';
import { assembleProject, type Project } from '../runner/project/project.ts';
import type { Code, LoadedConfig } from './code.ts';
import { watchFiles } from './watch-files.ts';
import type { Paths } from './workspace.ts';

/** An editor saves in several steps. */
const SETTLE_MS = 100;
/** A file that hangs holds the others back for no longer than this. */
const STRAGGLER_MS = 2000;

export interface ProjectListener {
  /** `config` is the last good one. `complete` is false while some file is still loading. Calls do not overlap. Resolves to further files to watch. */
  onProject(project: Project, config: LoadedConfig, complete: boolean): Promise<readonly string[]>;
  onError: (error: unknown) => void;
}

export interface ProjectWatch {
  /** Resolves once the changes that have been noticed are in force, but for files that are slow to load. */
  settled(): Promise<void>;
  /** The same for every change up to now, noticed or not. With `whole`, it waits for slow files too. */
  refresh(whole: boolean): Promise<void>;
  stop(): Promise<void>;
}

/** Loads the project, and again whatever a change touches. */
export async function watchProject(
  paths: Paths,
  code: Code,
  listener: ProjectListener,
): Promise<ProjectWatch> {
  const { root, dags, home } = paths;
  const began = Date.now();
  let goodConfig = await code.loadConfig();
  let lastConfig = goodConfig;
  let configLoading: Promise<LoadedConfig> | undefined;
  const loaded = new Map<string, LoadedFile>();
  const loading = new Map<string, Promise<LoadedFile>>();
  const oneAtATime = pLimit(1);
  let publishing = Promise.resolve();
  /** Reloads take turns, so that a file that keeps changing cannot keep every load from its end. */
  let turn = Promise.resolve();
  let nextTurn: Promise<void> | undefined;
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
    // A file that is loading again counts as it last was.
    const whole = [...loading.keys()].every((file) => loaded.has(file));
    const sorted = [...loaded.values()].sort((a, b) => (a.file < b.file ? -1 : 1));
    publishing = oneAtATime(async () => {
      const readAt = Date.now();
      const project = assembleProject(sorted, root, goodConfig.settings, whole);
      project.mistakes.unshift(...lastConfig.mistakes);
      for (const file of await listener.onProject(project, goodConfig, complete)) files.add(file, readAt);
    }).catch(listener.onError);
  }

  async function loadsInForce(): Promise<void> {
    await Promise.allSettled([configLoading, ...loading.values()]);
    await publishing;
  }

  function afterLoad(inputs: readonly string[], readAt: number): void {
    for (const input of inputs) files.add(input, readAt);
    if (isComplete()) publish();
    else straggling ??= setTimeout(publish, STRAGGLER_MS);
  }

  async function loadConfig(): Promise<void> {
    const readAt = Date.now();
    const attempt = (configLoading = code.readConfig());
    const result = await attempt;
    if (configLoading !== attempt || stopped) return;
    configLoading = undefined;
    lastConfig = result;
    if (result.mistakes.length === 0) goodConfig = result;
    afterLoad(result.inputs, readAt);
  }

  async function load(file: string): Promise<void> {
    const readAt = Date.now();
    const attempt = code.loadFile(file, 'dags');
    loading.set(file, attempt);
    const result = await attempt;
    if (loading.get(file) !== attempt || stopped) return;
    loading.delete(file);
    loaded.set(file, withLastGood(result, loaded.get(file)));
    afterLoad(result.inputs, readAt);
  }

  /** Imports show what a source file reaches. Any other file may be read by any DAG as it loads, as data is. */
  async function mayReachAll(changed: Iterable<string>): Promise<boolean> {
    const imported = new Set([...configFilesIn(root), ...lastConfig.inputs]);
    for (const { file, inputs, specs } of loaded.values())
      for (const input of inputs) if (input !== file || specs.length > 0) imported.add(input);
    for (const file of changed)
      if (!isSource(file) || !(imported.has(file) || (await callsDag(file)))) return true;
    return false;
  }

  async function reload(isFirst: boolean): Promise<void> {
    clearTimeout(settling);
    settling = undefined;
    const { inDags, changed } = files.scan();
    if (stopped || (changed.size === 0 && !isFirst)) return;
    const everything = !isFirst && (await mayReachAll(changed));
    if (everything) code.pool.renew();
    const isTouched = (inputs: readonly string[]): boolean =>
      everything || inputs.some((input) => changed.has(input));
    const candidates = new Set(inDags.filter((file) => file === dags || isCandidate(file)));
    for (const known of [loaded, loading])
      for (const file of known.keys()) if (!candidates.has(file)) known.delete(file);
    for (const file of candidates) {
      const last = loaded.get(file);
      if (last?.mistakes.length !== 0 || isTouched([file, ...last.inputs]))
        load(file).catch(listener.onError);
    }
    if (!isFirst && (lastConfig !== goodConfig || isTouched([...configFilesIn(root), ...lastConfig.inputs])))
      loadConfig().catch(listener.onError);
    if (isComplete()) publish();
    await Promise.race([loadsInForce(), delay(STRAGGLER_MS, undefined, { ref: false })]);
  }

  function reloadInTurn(): Promise<void> {
    const begin = (): Promise<void> => {
      nextTurn = undefined;
      return reload(false);
    };
    return (nextTurn ??= turn = turn.then(begin).catch(listener.onError));
  }

  const files = await watchFiles(paths, [home, resolve(root, goodConfig.settings.local.data)], {
    onHint() {
      clearTimeout(settling);
      settling = setTimeout(() => void reloadInTurn(), SETTLE_MS);
    },
    onError: listener.onError,
  });
  for (const input of goodConfig.inputs) files.add(input, began);
  turn = reload(true).catch(listener.onError);

  return {
    settled: () => (settling ? delay(SETTLE_MS).then(reloadInTurn) : turn),
    async refresh(whole) {
      await reloadInTurn();
      if (whole) await loadsInForce();
    },
    async stop() {
      stopped = true;
      clearTimeout(settling);
      clearTimeout(straggling);
      await files.close();
      await publishing;
    },
  };
}

/** A bad edit does not take a running DAG down: its last good version stays until the file is mended. */
function withLastGood(next: LoadedFile, last: LoadedFile | undefined): LoadedFile {
  if (next.mistakes.length === 0 || !last || last.specs.length === 0) return next;
  return {
    ...next,
    isOutdated: true,
    bundle: last.bundle,
    specs: last.specs,
    inputs: [...next.inputs, ...last.inputs],
  };
}
