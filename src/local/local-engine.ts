import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import type { MillraceEvent } from '../core/graph/events.ts';
import type { Run } from '../core/run/run.ts';
import { takeOver, tick } from '../engine/steps/tick.ts';
import { NO_DAG } from '../engine/store/keys.ts';
import type { Nudge } from '../engine/store/nudges.ts';
import { createHost, type Host } from '../host/host.ts';
import { restAfter } from '../host/rest.ts';
import { withS3, type DataStore } from '../runner/data/data-store.ts';
import { folderStore } from '../runner/data/folder-store.ts';
import { processSandbox } from '../runner/process/process-sandbox.ts';
import type { TryWatcher } from '../runner/runner.ts';
import type { Code, LoadedConfig } from './code.ts';
import { envSecrets } from './env-secrets.ts';
import { explainFullDisk, roomWaiter } from './full-disk.ts';
import { passingOverBacklog } from './passing-over-backlog.ts';
import type { Scope } from './presence.ts';
import type { Workspace } from './workspace.ts';

export interface LocalEngineOptions {
  config: LoadedConfig;
  slots?: number;
  backgroundShare?: number;
  code: Pick<Code, 'pool' | 'releases'>;
  /** For `s3://` targets. */
  s3: DataStore;
  scope: Scope;
  serves?: (nudge: Nudge) => boolean;
  beforeTick?: () => Promise<void>;
  watcher?: TryWatcher;
  onStep?: (run: Run) => void;
  onAlert: (event: MillraceEvent) => void;
  consoleUrl?: string;
  onError: (error: unknown) => void;
}

export function slotsOf({ config, slots }: Pick<LocalEngineOptions, 'config' | 'slots'>): number {
  return slots ?? config.settings.local.slots ?? Math.max(availableParallelism(), 4);
}

/** Wires the local adapters into a running engine, which at once takes up all that is unfinished in its scope. */
export function startLocalEngine(
  { paths, engine, table, presence }: Workspace,
  options: LocalEngineOptions,
): Host {
  const { config, scope } = options;
  const onError = (error: unknown): void => options.onError(explainFullDisk(error));
  const data = resolve(paths.root, config.settings.local.data);
  const stopping = new AbortController();
  const owner = engine.newId();
  const withdraw = presence.announce(owner, scope);
  const host = createHost(
    {
      ...engine,
      // A power cut can undo nothing that matters until users' code runs or a blob is deleted, so only those wait for the disk.
      table: table.ahead,
      blobs: {
        ...engine.blobs,
        async deleteIn(folder, most) {
          table.sync();
          return engine.blobs.deleteIn(folder, most);
        },
      },
      schedules: scope === 'everything',
      settings: config.settings,
      consoleUrl: options.consoleUrl,
      alerts: { publish: (event) => Promise.resolve(options.onAlert(event)) },
    },
    {
      ...options,
      owner,
      restAfter,
      slots: slotsOf(options),
      sandbox: processSandbox(async ({ code, release }) => {
        table.sync();
        const { pool, releases } = options.code;
        if (code === NO_DAG) return config.bundle && { pool, bundle: config.bundle };
        const site = release === undefined ? undefined : await releases.open(engine.blobs, release, code);
        return site && { pool, bundle: site.bundle, pinned: site.pinned };
      }),
      secrets: envSecrets(paths.root, config.secretNames),
      data: withS3(folderStore(data), options.s3),
      scratch: join(paths.home, 'scratch'),
      awaitRoom: roomWaiter([paths.home, data], stopping.signal, onError),
      onError,
    },
  );
  takeOver(host.engine).catch(onError);
  const due = passingOverBacklog(table, engine);
  const ticked =
    scope === 'everything' ? host.engine : { ...host.engine, table: { ...host.engine.table, due } };
  async function tickWhenReady(): Promise<void> {
    await options.beforeTick?.();
    if (!stopping.signal.aborted) await tick(ticked);
  }
  const ticker = setInterval(() => void tickWhenReady().catch(onError), engine.timing.tick);
  return {
    ...host,
    // A person's request is answered only once it is on the disk.
    engine: { ...host.engine, table },
    async stop() {
      clearInterval(ticker);
      stopping.abort();
      await host.stop();
      withdraw();
      table.sync();
    },
  };
}
