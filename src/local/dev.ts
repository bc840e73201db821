/** The standing local engine: it follows every schedule, and reloads files as they change. */
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../core/graph/settings.ts';
import { deploy, retireOthers } from '../engine/commands/deploy.ts';
import type { Engine } from '../engine/context/engine.ts';
import { graphFor } from '../engine/records/specs.ts';
import { takeOver } from '../engine/steps/tick.ts';
import { NO_DAG } from '../engine/store/keys.ts';
import type { Host } from '../host/host.ts';
import type { Project } from '../runner/project/project.ts';
import { requireConfig, type Code, type LoadedConfig } from './code.ts';
import { startLocalEngine, type LocalEngineOptions } from './local-engine.ts';
import { watchProject, type ProjectWatch } from './watch-project.ts';
import type { Workspace } from './workspace.ts';

const ABSENT = 'Its file is gone, or did not load. "millrace check" tells which.';
/** Running tasks depend on the first two, and a half-typed `retention` must not delete history. */
const FIXED_AT_START: (keyof Settings)[] = ['local', 'backfillShare', 'python', 'retention'];

export interface DevOptions extends Pick<
  LocalEngineOptions,
  'slots' | 's3' | 'onAlert' | 'consoleUrl' | 'watcher' | 'onStep' | 'onError'
> {
  /** `engine` is the running one, whose requests take effect at once. */
  onProject(project: Project, engine: Engine): void;
  /** A changed config is in force. `pending` names its settings that hold only from the next start. */
  onConfig(pending: string[]): void;
}

export type Dev = Pick<ProjectWatch, 'refresh' | 'stop'>;

export async function startDev(workspace: Workspace, code: Code, options: DevOptions): Promise<Dev> {
  const first = await requireConfig(code);
  // Every copy of the engine holds these same objects, so a reload changes them in place.
  const config = { ...first, settings: { ...first.settings } };
  const fixed = Object.fromEntries(FIXED_AT_START.map((name) => [name, first.settings[name]]));
  let dags: Project['dags'] = new Map();
  let adopted = first;
  let complete = false;
  let host: Host | undefined;

  async function adopt(next: LoadedConfig): Promise<void> {
    adopted = next;
    config.bundle = next.bundle;
    Object.assign(config.settings, next.settings, fixed);
    if (!host) return;
    // A pool that has grown may have room for those in its line.
    await takeOver(host.engine);
    options.onConfig(
      FIXED_AT_START.filter((name) => !isDeepStrictEqual(first.settings[name], next.settings[name])),
    );
  }

  async function onProject(project: Project, latest: LoadedConfig, isComplete: boolean): Promise<string[]> {
    if (!isDeepStrictEqual([latest.bundle, latest.settings], [adopted.bundle, adopted.settings]))
      await adopt(latest);
    dags = project.dags;
    complete ||= isComplete;
    const current = [...dags.values()].map(({ spec }) => graphFor(spec));
    const engine = host?.engine ?? workspace.engine;
    const release = code.releases.of(project);
    await deploy(engine, current, release);
    if (isComplete) await retireOthers(engine, current, ABSENT);
    host ??= startLocalEngine(workspace, {
      ...options,
      config,
      code,
      scope: 'everything',
      // Until every file has had its chance, a DAG that has not loaded is left as it is.
      serves: ({ dag }) => complete || dag === NO_DAG || dags.has(dag),
      // Another command's request may follow a save at once, and is meant for the new code.
      beforeTick: () => watch.settled(),
    });
    options.onProject(project, host.engine);
    return release.python;
  }

  const watch = await watchProject(workspace.paths, code, { onProject, onError: options.onError });
  return {
    refresh: (whole) => watch.refresh(whole),
    async stop() {
      await watch.stop();
      await host?.stop();
    },
  };
}
