import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Construct } from 'constructs';
import { idOfRelease } from '../src/engine/records/releases.ts';
import { ARCHIVE_EXTENSION } from '../src/releases/layout.ts';
import type { Packages } from './packaging/package-request.ts';

/**
 * Stages the release of the stack's own DAGs: an asset for each layer, so that the CDK uploads only those that have
 * changed, and one that describes them. Returns where `reader` finds that one.
 */
export function stageRelease(
  scope: Construct,
  { release: built, folders }: Packages,
  reader: IGrantable,
): { assets: string; release: string } | undefined {
  if (!built) return undefined;
  const group = new Construct(scope, 'Release');
  const archives = Object.entries(built.archives).map(([hash, path]) => [
    hash,
    new Asset(group, hash, { path, assetHash: hash }).s3ObjectKey,
  ]);
  const path = join(dirname(folders.deployer), `release${ARCHIVE_EXTENSION}`);
  writeFileSync(path, JSON.stringify({ ...built, archives: Object.fromEntries(archives) as unknown }));
  // A commit that changes none of the release's files changes nothing in the stack, and so leaves a later push current.
  const description = new Asset(group, 'Description', { path, assetHash: idOfRelease(built.release) });
  // `grantRead` would open every asset of the account.
  reader.grantPrincipal.addToPrincipalPolicy(
    new PolicyStatement({
      actions: ['s3:GetObject'],
      resources: [description.bucket.arnForObjects(`*${ARCHIVE_EXTENSION}`)],
    }),
  );
  return { assets: description.s3BucketName, release: description.s3ObjectKey };
}
