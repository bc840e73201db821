/** The files that a project is made of: all under the DAGs' folder, the config, and the helpers that they import. */
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { watch } from 'chokidar';
import { configFilesIn, filesUnder, isPassedOver } from '../runner/project/find-files.ts';
import { fileChanges } from './file-changes.ts';
import type { Paths } from './workspace.ts';

/** What editors, systems and programs leave beside a person's files. */
const LITTER = /^(\.#.*|#.*#|\.DS_Store|.*(~|\.sw[a-p]|\.log))$/;

const WATCH_BEGINS_MS = 500;

export interface WatchedFiles {
  /** Those under the DAGs' folder, and all that have changed since the last call. */
  scan(): { inDags: string[]; changed: Set<string> };
  /** Also watches a helper, which was read at `readAt`. */
  add(file: string, readAt: number): void;
  close(): Promise<void>;
}

export interface FileListener {
  /** Something may have changed. */
  onHint: () => void;
  onError: (error: unknown) => void;
}

/** `written` are folders that runs write to, in case they lie in the DAGs' folder. */
export async function watchFiles(
  { root, dags }: Paths,
  written: readonly string[],
  listener: FileListener,
): Promise<WatchedFiles> {
  const changes = fileChanges();
  const others = new Set(configFilesIn(root));
  // Each path is watched from its folder, as a checkout may remove it and make it anew.
  const folders = new Set([dirname(dags), root]);
  const isUnder = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const isInDags = (path: string): boolean =>
    isUnder(dags, path) &&
    !LITTER.test(basename(path)) &&
    !path.slice(dags.length).split('/').slice(0, -1).some(isPassedOver) &&
    !written.some((folder) => folder !== dags && isUnder(dags, folder) && isUnder(folder, path));

  const watcher = watch([...folders], {
    ignoreInitial: true,
    ignored: (path) => !isInDags(path) && !others.has(path) && !folders.has(path),
  });
  watcher.on('error', listener.onError).on('all', listener.onHint);
  await new Promise<void>((resolve) => watcher.on('ready', resolve));

  return {
    scan() {
      const inDags = filesUnder(dags, (folder) => written.includes(folder)).filter(isInDags);
      return { inDags, changed: changes.among(new Set([...inDags, ...others])) };
    },
    add(file, readAt) {
      if (isInDags(file) || file.includes('/node_modules/') || others.has(file)) return;
      others.add(file);
      folders.add(dirname(file));
      watcher.add([file, dirname(file)]);
      if (changes.note(file, readAt)) listener.onHint();
      // A file that is still missing may be written before the watch has begun.
      else if (!existsSync(file)) setTimeout(listener.onHint, WATCH_BEGINS_MS).unref();
    },
    close: () => watcher.close(),
  };
}
