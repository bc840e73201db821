/** A stack's side of a push, a rollback and a deploy. */
import pMap from 'p-map';
import type { Part, StackReleases } from '../../api/operations/releases.ts';
import { noFiles } from '../../api/project-files.ts';
import { ChangedError, DamageError, InputError } from '../../core/base/errors.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import { defaultSettings } from '../../core/graph/settings.ts';
import { DEFAULT_PROJECT } from '../../core/releases/release.ts';
import { findRollback, makeCurrent, rollBack, type SwitchOptions } from '../../engine/commands/releases.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { holdRelease, isDeletingLayers } from '../../engine/effects/keep-release.ts';
import { layerKey, loadRelease, manifestKey } from '../../engine/records/releases.ts';
import { specKey } from '../../engine/records/specs.ts';
import { hashOf } from '../../engine/store/format.ts';
import type { ReleasePlan, Upload } from '../../replies/releases.ts';
import { formatMistake } from '../../runner/inspect/inspection.ts';
import type { ReleaseCache } from '../install/release-cache.ts';
import { SOURCES_KIND } from '../layout.ts';
import { planSwitch } from './plan-switch.ts';
import { settingsToDeploy, whatStackLacks, type Provisions } from './provisions.ts';

const AT_ONCE = { concurrency: 32 };

/** The bucket, for what is too large to pass through the API. */
export interface ReleaseStore {
  has(key: string): Promise<boolean>;
  /** A request that can store just these bytes there. */
  permit(key: string, part: Part): Promise<Upload>;
}

function keyOfPart({ kind, sha256 }: Part): string {
  const short = sha256.slice(0, hashOf('').length);
  return { layer: layerKey(sha256), graph: specKey(short), manifest: manifestKey(short) }[kind];
}

/** Makes a release current, once it is sure that the bucket has all of it and will keep it. */
export async function activate(
  engine: Engine,
  store: Pick<ReleaseStore, 'has'>,
  id: string,
  options: SwitchOptions,
): Promise<void> {
  const { project, layers } = await loadRelease(engine.blobs, id);
  if (!(await holdRelease(engine, id, { project })) || (await isDeletingLayers(engine)))
    throw new ChangedError('Retention is deleting old releases. Nothing was changed: try again in a minute.');
  const keys = [manifestKey(id), ...layers.map(({ hash }) => layerKey(hash))];
  const present = await pMap(keys, (key) => store.has(key), AT_ONCE);
  if (!present.every(Boolean))
    throw new ChangedError(`The bucket lacks some layers of ${id}. Nothing was changed: push again.`);
  await makeCurrent(engine, id, options);
}

export function stackReleases(stack: Provisions, store: ReleaseStore, sources: ReleaseCache): StackReleases {
  function refuseLacks(project: string, lacks: readonly string[]): void {
    if (lacks.length === 0) return;
    const isOwn = stack.hasDags && project === DEFAULT_PROJECT;
    const advice = isOwn
      ? 'Run "cdk deploy".'
      : `List this project's DAGs in the construct's "otherDags", and run "cdk deploy".`;
    throw new InputError(
      [
        'The stack lacks what this release needs, so nothing was changed.',
        ...lacks.slice(0, 20).map((lack) => `  ${lack}`),
        advice,
      ].join('\n'),
    );
  }

  async function planPush(
    engine: Engine,
    { project, release: id }: { project: string; release: string },
  ): Promise<ReleasePlan> {
    const { plan, release, specs, mistakes } = await planSwitch(engine, id).catch((error: unknown) => {
      throw error instanceof DamageError
        ? new InputError(`The release ${id} has not been uploaded whole. Push it again.`)
        : error;
    });
    if (release.project !== project || release.dags.some((dag, at) => specs[at]?.id !== dag.id))
      throw new InputError(`${id} is no release of the project "${project}".`);
    enforceLimit(
      release.layers.reduce((sum, { bytes }) => sum + bytes, 0),
      limits.releaseBytes,
      'bytes of code',
      'Leave some files out.',
    );
    if (mistakes.length > 0) throw new InputError(mistakes.slice(0, 50).map(formatMistake).join('\n'));
    const { settings = defaultSettings } = release;
    refuseLacks(project, [
      ...whatStackLacks(stack, release, { specs, settings }),
      ...settingsToDeploy(stack, project, settings),
    ]);
    return plan;
  }

  return {
    target: { cpu: stack.cpu, packages: stack.packages },
    async findUploads(parts) {
      const uploads = await pMap(
        parts,
        async (part) => ((await store.has(keyOfPart(part))) ? [] : store.permit(keyOfPart(part), part)),
        AT_ONCE,
      );
      return uploads.flat();
    },
    async push(engine, { dryRun, ...request }) {
      const plan = await planPush(engine, request);
      if (!dryRun) await activate(engine, store, request.release, { ...request, action: 'push' });
      return plan;
    },
    async rollback(engine, { dryRun, ...request }) {
      const found = await findRollback(engine, request);
      const { plan, release, specs } = await planSwitch(engine, found.id);
      refuseLacks(
        release.project,
        whatStackLacks(stack, release, { specs, settings: release.settings ?? defaultSettings }),
      );
      if (!dryRun) await rollBack(engine, found, request);
      return plan;
    },
    async filesOf(id, wanted) {
      if (wanted === undefined) return noFiles;
      const { root, release, leave } = await sources.use(wanted, ({ kind }) => kind === SOURCES_KIND);
      // A function serves one request at a time, so the files stay until this one has been answered.
      leave();
      const [file, ...inputs] = release.dags.find((dag) => dag.id === id)?.sources ?? [];
      return { root, dags: new Map(file === undefined ? [] : [[id, { file, inputs }]]), mistakes: [] };
    },
  };
}
