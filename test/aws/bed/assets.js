/** Publishes the zipped assets that a container fetches, as `cdk deploy` would, but only once one needs them. */
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CreateBucketCommand, PutObjectCommand } from '@aws-sdk/client-s3';

const ASSET_URL = /s3:\/\/(cdk-[\w-]+)\/(\w+\.zip)/g;
const ZIP = `import pathlib, sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w', strict_timestamps=False) as archive:
    for path in pathlib.Path().rglob('*'): archive.write(path)`;

export function assetPublisher({ scratch, s3, assetOf }) {
  const published = new Map();

  async function publish(Bucket, Key) {
    const file = join(scratch.folder(), Key);
    await promisify(execFile)('python3', ['-c', ZIP, file], { cwd: assetOf({ S3Key: Key }) });
    await s3().send(new CreateBucketCommand({ Bucket }));
    await s3().send(new PutObjectCommand({ Bucket, Key, Body: readFileSync(file) }));
  }

  return async (definition) => {
    for (const [url, bucket, key] of JSON.stringify(definition).matchAll(ASSET_URL)) {
      if (!published.has(url)) published.set(url, publish(bucket, key));
      await published.get(url);
    }
  };
}

/** Publishes the layers of a stack's release, and their description. */
export async function publishRelease(s3, { outdir }, stack) {
  const { assets: Bucket } = stack.one('Custom::MillraceDags').properties;
  if (!Bucket) return;
  await s3.send(new CreateBucketCommand({ Bucket }));
  for (const file of readdirSync(outdir).filter((name) => name.endsWith('.millrace')))
    await s3.send(
      new PutObjectCommand({
        Bucket,
        Key: file.slice('asset.'.length),
        Body: readFileSync(join(outdir, file)),
      }),
    );
}
