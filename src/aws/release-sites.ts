/** Where tries run on AWS: each release in a folder of its own, with its own child processes. */
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3Client } from '@aws-sdk/client-s3';
import { callNeedsPython } from '../core/graph/needs-python.ts';
import type { ProjectState } from '../core/releases/projects.ts';
import { DEFAULT_PROJECT } from '../core/releases/release.ts';
import { MINUTE } from '../core/time/duration.ts';
import type { Engine } from '../engine/context/engine.ts';
import type { BlobReader } from '../engine/ports/blobs.ts';
import { loadRelease } from '../engine/records/releases.ts';
import { loadGraph } from '../engine/records/specs.ts';
import { NO_DAG } from '../engine/store/keys.ts';
import { openReleaseCache } from '../releases/install/release-cache.ts';
import { bundlePath, PYTHON_FOLDER, PYTHON_KIND } from '../releases/layout.ts';
import { createPool, type Pool } from '../runner/process/pool.ts';
import type { FindSite } from '../runner/process/process-sandbox.ts';
import type { TryRequest } from '../runner/sandbox.ts';
import { clientOptions } from './client-options.ts';
import { setting } from './layout.ts';
import { refreshSettings } from './project-settings.ts';
import { logError } from './report.ts';
import { s3Reader } from './s3-releases.ts';

/** A runner reads the settings again after this long, and whenever it meets a release that is new to it. */
const SETTINGS_LAST = MINUTE;

export function releaseSites(engine: Engine): FindSite {
  const { blobs, clock } = engine;
  const pools = new Map<string, Pool>();
  const cache = openReleaseCache({
    folder: join(realpathSync(tmpdir()), 'millrace-releases'),
    bytes: Number(setting('cacheBytes')),
    blobs,
    open: s3Reader(new S3Client(clientOptions()), setting('bucket')),
    async onEvict(root) {
      await pools.get(root)?.close();
      pools.delete(root);
    },
  });
  function poolIn(root: string): Pool {
    const pool = pools.get(root) ?? createPool(root);
    pools.set(root, pool);
    return pool;
  }
  poolIn(cache.firstRoot).warm('worker');
  let settings = { at: -Infinity, releases: new Set<string>() };

  async function noteRelease(id: string): Promise<void> {
    if (settings.releases.has(id) && clock.now() - settings.at < SETTINGS_LAST) return;
    const at = clock.now();
    await refreshSettings(engine);
    settings = { at, releases: settings.releases.add(id) };
  }

  return async (request) => {
    const id =
      request.release ??
      (request.dag === NO_DAG ? releaseForCall(await refreshSettings(engine), request) : undefined);
    if (id === undefined) return undefined;
    const fresh = noteRelease(id).catch(logError);
    const withPython = await wantsPython(blobs, id, request);
    const { root, release, leave } = await cache.use(id, ({ kind }) => withPython || kind !== PYTHON_KIND);
    await fresh;
    const version =
      request.code === NO_DAG ? release.config : release.dags.find((dag) => dag.id === request.code)?.bundle;
    if (version !== undefined)
      return {
        pool: poolIn(root),
        bundle: { path: join(root, bundlePath(version)), version },
        interpreter: PYTHON_FOLDER,
        leave,
      };
    leave();
    return undefined;
  };
}

/** The release's own graph decides, since a run's graph may be newer than the code that its task is pinned to. */
async function wantsPython(
  blobs: BlobReader,
  id: string,
  { code, task, call }: TryRequest,
): Promise<boolean> {
  const { dags, layers } = await loadRelease(blobs, id);
  const dag = layers.some(({ kind }) => kind === PYTHON_KIND) && dags.find((one) => one.id === code);
  return dag ? callNeedsPython(await loadGraph(blobs, dag.spec), call ? undefined : task) : false;
}

/** For what is about no DAG: the release of the project that has the connection, or a callback for the event. */
function releaseForCall(projects: readonly ProjectState[], { call }: TryRequest): string | undefined {
  const able = projects.filter(({ connections, on }) =>
    call?.kind === 'connection'
      ? Object.hasOwn(connections, call.name)
      : call?.kind === 'callback' && on.includes(call.event.type),
  );
  return (able.find(({ name }) => name === DEFAULT_PROJECT) ?? able[0])?.release;
}
