import { ECSClient } from '@aws-sdk/client-ecs';
import { IAMClient } from '@aws-sdk/client-iam';
import { LambdaClient } from '@aws-sdk/client-lambda';
import { S3Client } from '@aws-sdk/client-s3';
import type { CdkCustomResourceEvent, CdkCustomResourceResponse } from 'aws-lambda';
import type { Engine } from '../../engine/context/engine.ts';
import { clientOptions } from '../client-options.ts';
import { readLambdaQuota, shareQuota } from '../concurrency.ts';
import { ensureEcsRole } from '../deploy/ecs-role.ts';
import { emptyCluster } from '../deploy/empty-cluster.ts';
import { emptyBucket, isBucketEmpty } from '../deploy/new-bucket.ts';
import { takeRelease } from '../deploy/take-release.ts';
import { windDown } from '../deploy/wind-down.ts';
import { customResources, setting } from '../layout.ts';

/** The physical id of the bucket's step. It is how a rollback knows that the bucket held nothing before its deploy. */
const BUCKET_WAS = { empty: 'was-empty', inUse: 'was-in-use' };

type Step = (event: CdkCustomResourceEvent) => Promise<CdkCustomResourceResponse | undefined>;

/** CloudFormation turns every number into a string. */
const numberIn = (property: unknown): number | undefined =>
  property === undefined ? undefined : Number(property);

/** Our own steps in `cdk deploy` and `cdk destroy`. The CDK's provider calls this, and answers CloudFormation. */
export function deployerHandler(engine: Engine): Step {
  const steps: Record<string, Step> = {
    async [customResources.ecsRole]({ RequestType }) {
      if (RequestType === 'Create') await ensureEcsRole(new IAMClient(clientOptions()));
      return undefined;
    },

    async [customResources.concurrency]({ RequestType, ResourceProperties }) {
      if (RequestType === 'Delete') return undefined;
      const asked = {
        live: numberIn(ResourceProperties.live),
        backfill: numberIn(ResourceProperties.backfill),
      };
      return { Data: { ...shareQuota(await readLambdaQuota(new LambdaClient(clientOptions())), asked) } };
    },

    async [customResources.newBucket](event) {
      const [s3, bucket] = [new S3Client(clientOptions()), setting('bucket')];
      if (event.RequestType === 'Create')
        return { PhysicalResourceId: BUCKET_WAS[(await isBucketEmpty(s3, bucket)) ? 'empty' : 'inUse'] };
      if (event.RequestType === 'Delete' && event.PhysicalResourceId === BUCKET_WAS.empty)
        await emptyBucket(s3, bucket);
      return undefined;
    },

    // A failure fails the deploy, and CloudFormation's rollback makes the last deploy's release current again.
    async [customResources.dags]({ RequestType, ResourceProperties: { assets, release } }) {
      if (RequestType === 'Delete') await windDown({ ...engine, actor: 'cdk destroy' });
      else if (release)
        await takeRelease({ ...engine, actor: 'cdk deploy' }, String(assets), String(release));
      return undefined;
    },

    async [customResources.emptyCluster]({ RequestType, ResourceProperties }) {
      if (RequestType === 'Delete')
        await emptyCluster(new ECSClient(clientOptions()), String(ResourceProperties.cluster));
      return undefined;
    },
  };
  return async (event) => (await steps[event.ResourceType]?.(event)) ?? {};
}
