/** A project's code on this machine: its files, as last loaded, and the processes that run them. */
import { existsSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { InputError } from '../core/base/errors.ts';
import { defaultSettings, type Settings } from '../core/graph/settings.ts';
import { formatMistake, type Mistake } from '../runner/inspect/inspection.ts';
import { secretsNamedIn } from '../runner/project/named-secrets.ts';
import { createPool, type Pool } from '../runner/process/pool.ts';
import type { Bundle } from '../runner/process/process-sandbox.ts';
import { temporaryFolder } from '../runner/process/temporary-folder.ts';
import type { FileLoader, LoadedFile } from '../runner/project/file-loader.ts';
import { configFilesIn, findDagFiles, misnamedConfigsIn, requireDags } from '../runner/project/find-files.ts';
import { assembleProject, type Project } from '../runner/project/project.ts';
import { envSecrets } from './env-secrets.ts';
import type { FileMemory, NamingFile } from './file-memory.ts';
import { type ChooseFiles, loadAll, loadChanged, loadFor } from './load-files.ts';
import { localReleases, type LocalReleases } from './local-release.ts';
import type { Paths } from './workspace.ts';

export interface LoadedConfig {
  settings: Settings;
  /** Its callbacks and its connections' tests run from this. */
  bundle?: Bundle;
  file?: string;
  /** The files that went into it. */
  inputs: string[];
  /** The secrets that the project names. It grows as files are loaded. */
  secretNames: ReadonlySet<string>;
  mistakes: Mistake[];
}

export interface Code {
  pool: Pool;
  releases: LocalReleases;
  loadFile: FileLoader;
  /** Loads every DAG file. Given a DAG's id, only it and the DAGs that it names are sure to be as their files have them now. */
  loadProject(wanted?: string): Promise<Project>;
  /** For listing the DAGs, and not for running any. A file is recalled if neither its inputs nor the data beside it have changed. */
  surveyProject(): Promise<Project>;
  /** It is loaded once. */
  loadConfig(): Promise<LoadedConfig>;
  /** Loads it again, as it is now. */
  readConfig(): Promise<LoadedConfig>;
  close(): Promise<void>;
}

export function openCode({ root, dags, home }: Paths): Code {
  requireDags(dags);
  const pool = createPool(root);
  // It starts up while the bundler does.
  pool.warm('inspector');
  const folder = temporaryFolder();
  const loader = import('../runner/project/file-loader.ts').then((module) =>
    module.createFileLoader(pool, root, folder.path, async () => {
      const { settings } = await (latestConfig ?? loadConfig());
      const dagsFolder = statSync(dags).isDirectory() ? dags : dirname(dags);
      return { root, dags: dagsFolder, interpreter: settings.python, settings, secrets: envSecrets(root) };
    }),
  );
  const secretNames = new Set<string>();
  const noteSecrets = (file?: NamingFile): void => file?.secretNames.forEach((name) => secretNames.add(name));
  async function loadFile(file: string, holds: 'dags' | 'config'): Promise<NamingFile> {
    let loaded = await (await loader)(file, holds);
    if (loaded.python?.length) {
      const { settings } = await (latestConfig ?? loadConfig());
      loaded = await (await import('./with-python.ts')).withPython(loaded, pool, settings.python);
    }
    const naming = { ...loaded, secretNames: await secretsNamedIn(loaded) };
    noteSecrets(naming);
    return naming;
  }

  let { data } = defaultSettings.local;
  let config: Promise<LoadedConfig> | undefined;
  let latestConfig: Promise<LoadedConfig> | undefined;
  const readConfig = (): Promise<LoadedConfig> => (latestConfig = configAsItIs());
  const loadConfig = (): Promise<LoadedConfig> => (config ??= readConfig());

  async function configAsItIs(): Promise<LoadedConfig> {
    const [file, ...others] = configFilesIn(root).filter((path) => existsSync(path));
    const misnamed = misnamedConfigsIn(root).map((path) => ({
      file: relative(root, path),
      message:
        'It is not read. The config is millrace.config.ts, or .js, with "export default defineConfig({ … })".',
    }));
    if (file === undefined) return { settings: defaultSettings, inputs: [], secretNames, mistakes: misnamed };
    const loaded = await loadFile(file, 'config');
    const { mistakes } = assembleProject([loaded], root);
    data = loaded.settings?.local.data ?? data;
    for (const other of others)
      mistakes.push({ file: relative(root, other), message: 'A project has one config file.' });
    return {
      settings: loaded.settings ?? defaultSettings,
      bundle: loaded.bundle,
      file: relative(root, file),
      inputs: loaded.inputs,
      secretNames,
      mistakes,
    };
  }

  let latestMemory: FileMemory | undefined;
  async function loadDagFiles(choose: ChooseFiles): Promise<LoadedFile[]> {
    const files = findDagFiles(dags);
    const memory = (await import('./file-memory.ts')).openFileMemory(
      { root, dags, home },
      files,
      folder.path,
    );
    async function load(file: string): Promise<LoadedFile> {
      const loaded = await loadFile(file, 'dags');
      memory.remember(loaded);
      return loaded;
    }
    function recall(file: string): LoadedFile | undefined {
      const recalled = memory.recall(file);
      noteSecrets(recalled);
      return recalled;
    }
    const loaded = await choose(files, { load, recall, hasSameData: memory.hasSameData });
    memory.save();
    latestMemory = memory;
    return loaded;
  }

  async function projectOf(choose: ChooseFiles, whole = true): Promise<Project> {
    const [files, { settings, mistakes }] = await Promise.all([loadDagFiles(choose), loadConfig()]);
    return assembleProject(files, root, mistakes.length === 0 ? settings : undefined, whole);
  }

  return {
    pool,
    releases: localReleases(root, folder.path, () => [home, resolve(root, data)]),
    loadFile,
    loadProject: (wanted) =>
      wanted === undefined
        ? projectOf(loadAll)
        : projectOf((files, source) => loadFor(wanted, files, source), false),
    surveyProject: () => projectOf(loadChanged),
    loadConfig,
    readConfig,
    async close() {
      // The command may have made the state folder since its load.
      latestMemory?.save();
      await pool.close();
      folder.remove();
    },
  };
}

export async function requireConfig(code: Code): Promise<LoadedConfig> {
  const config = await code.loadConfig();
  if (config.mistakes.length > 0) throw new InputError(config.mistakes.map(formatMistake).join('\n'));
  return config;
}
