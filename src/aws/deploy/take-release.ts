/** `cdk deploy` leaves a release among the CDK's assets. This takes it into the stack's bucket, and goes on as a push does. */
import { CopyObjectCommand, S3Client } from '@aws-sdk/client-s3';
import pMap from 'p-map';
import pRetry from 'p-retry';
import { ChangedError } from '../../core/base/errors.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import type { Release } from '../../core/releases/release.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { idOfRelease, layerKey, manifestKey } from '../../engine/records/releases.ts';
import { graphFor, saveGraph } from '../../engine/records/specs.ts';
import { encode } from '../../engine/store/format.ts';
import { activate } from '../../releases/stack/stack-releases.ts';
import { clientOptions } from '../client-options.ts';
import { setting } from '../layout.ts';
import { s3Blobs } from '../s3-blobs.ts';
import { s3Releases } from '../s3-releases.ts';

const AT_ONCE = { concurrency: 16 };
const COPY_TIMEOUT_MS = 600_000;
/** Retention may be deleting layers, which takes it a tick or two at most. */
const RETRY = { retries: 8, minTimeout: 1_000, maxTimeout: 30_000 };

/** The asset that describes a release. */
export interface ReleaseAsset {
  release: Release;
  specs: DagSpec[];
  commit?: string;
  /** The key of each layer's own asset, by the layer's hash. */
  archives: Record<string, string>;
}

export async function takeRelease(engine: Engine, assets: string, key: string): Promise<void> {
  const [s3, Bucket] = [new S3Client(clientOptions(COPY_TIMEOUT_MS)), setting('bucket')];
  const store = s3Releases(s3, Bucket);
  const text = await s3Blobs(s3, assets).get(key);
  if (text === undefined) throw new Error(`The asset ${key} is not in ${assets}. Deploy again.`);
  const { release, specs, commit, archives } = JSON.parse(text) as ReleaseAsset;
  const id = idOfRelease(release);

  async function copy([hash, asset]: [string, string]): Promise<void> {
    if (await store.has(layerKey(hash))) return;
    await s3.send(
      new CopyObjectCommand({ Bucket, Key: layerKey(hash), CopySource: encodeURI(`${assets}/${asset}`) }),
    );
  }
  await pMap(specs, (spec) => saveGraph(engine.blobs, graphFor(spec)), AT_ONCE);
  await pRetry(
    async () => {
      await engine.blobs.put(manifestKey(id), encode(release));
      await pMap(Object.entries(archives), copy, AT_ONCE);
      await activate(engine, store, id, { action: 'deploy', commit });
    },
    { ...RETRY, shouldRetry: ({ error }) => error instanceof ChangedError },
  );
}
