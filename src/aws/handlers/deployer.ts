import { readFileSync } from 'node:fs';
import { ECSClient } from '@aws-sdk/client-ecs';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { messageOf } from '../../core/input-error.ts';
import type { DagSpec } from '../../core/spec.ts';
import { clip } from '../../core/words.ts';
import type { Engine } from '../../engine/engine.ts';
import { graphFor } from '../../engine/records/specs.ts';
import { deploy, retireOthers } from '../../engine/requests/deploy.ts';
import { clientOptions } from '../client-options.ts';
import { emptyCluster } from '../empty-cluster.ts';
import { customResources, SPECS_FILE } from '../layout.ts';
import { logError } from '../report.ts';

const ABSENT = 'The last deploy did not include it.';
const ANSWER_TIMEOUT_MS = 30_000;

/**
 * Registers the specs that lie beside `program`, as a step of `cdk deploy`. A failure fails the
 * deploy, and CloudFormation's rollback registers the old specs again. As a step of `cdk destroy`, it empties the cluster.
 */
export function deployerHandler(
  base: Engine,
  program: string,
): (event: CloudFormationCustomResourceEvent) => Promise<void> {
  const engine = { ...base, actor: 'cdk deploy' };

  async function register(): Promise<void> {
    const graphs = (JSON.parse(readFileSync(new URL(SPECS_FILE, program), 'utf8')) as DagSpec[]).map(
      graphFor,
    );
    await deploy(engine, graphs);
    await retireOthers(engine, graphs, ABSENT);
  }

  return async ({
    RequestType,
    ResourceType,
    ResourceProperties,
    ResponseURL,
    StackId,
    RequestId,
    LogicalResourceId,
  }) => {
    let result = { Status: 'SUCCESS', Reason: '' };
    try {
      // The table outlives the stack, just as it is.
      if (ResourceType === customResources.dags && RequestType !== 'Delete') await register();
      if (ResourceType === customResources.emptyCluster && RequestType === 'Delete')
        await emptyCluster(new ECSClient(clientOptions()), String(ResourceProperties.cluster));
    } catch (error) {
      logError(error);
      result = { Status: 'FAILED', Reason: clip(messageOf(error), 500) };
    }
    const answer = { ...result, PhysicalResourceId: 'dags', StackId, RequestId, LogicalResourceId };
    // The URL is signed for no content type, and bytes are sent with none.
    const body = Buffer.from(JSON.stringify(answer));
    const response = await fetch(ResponseURL, {
      method: 'PUT',
      body,
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    // Lambda runs the whole event again after a throw, which does no harm.
    if (!response.ok) throw new Error(`CloudFormation refused the answer with status ${response.status}.`);
  };
}
