/** Creates what a resolved template holds, through the SDK, and runs its custom resources. */
import { randomUUID } from 'node:crypto';
import { CreateTableCommand, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { CreateTopicCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand } from '@aws-sdk/client-sqs';
import { serve } from './http.js';
import { STACK } from './synthesize.js';

const HOLDS_TASKS = /^AWS::(ECS::Cluster|EC2::(Subnet|SecurityGroup|VPCGatewayAttachment)$)/;

const creators = {
  async 'AWS::DynamoDB::Table'({ dynamodb }, { Ref: TableName, properties }) {
    await dynamodb.send(new CreateTableCommand({ ...properties, TableName }));
    await waitUntilTableExists(
      { client: dynamodb, maxWaitTime: 60, minDelay: 0.01, maxDelay: 0.05 },
      { TableName },
    );
  },
  'AWS::S3::Bucket': ({ s3 }, { Ref }) => s3.send(new CreateBucketCommand({ Bucket: Ref })),
  'AWS::SNS::Topic': ({ sns }, { TopicName }) => sns.send(new CreateTopicCommand({ Name: TopicName })),
  'AWS::SQS::Queue'({ sqs }, { QueueName, properties }) {
    const Attributes = Object.fromEntries(
      Object.entries(properties).map(([name, value]) => [name, JSON.stringify(value)]),
    );
    return sqs.send(new CreateQueueCommand({ QueueName, Attributes }));
  },
};

export async function createResources(clients, stack, before) {
  for (const resource of stack.all) {
    if (!before?.named(resource.Ref)) await creators[resource.type]?.(clients, resource);
  }
}

/** As in CloudFormation, a resource whose properties are unchanged is left alone. */
export async function runCustomResources(lambda, stack, before) {
  for (const resource of stack.all.filter(({ type }) => type.startsWith('Custom::'))) {
    const old = before?.named(resource.id)?.properties;
    if (JSON.stringify(old) !== JSON.stringify(resource.properties))
      await request(lambda, old ? 'Update' : 'Create', resource, old);
  }
}

/**
 * Deletes each resource after all that depend on it, and otherwise in the order that is least kind: custom resources
 * first, each followed by a tick of the rules that are left, and the cluster and its network next. Data is left as it is.
 */
export async function deleteResources({ lambda, fargate, tick }, stack) {
  const rank = ({ type }) => [/^Custom::/, /^AWS::(EC2|ECS)::/, /./].findIndex((kind) => kind.test(type));
  const left = stack.all.toSorted((a, b) => rank(a) - rank(b));
  const deleted = new Set();
  async function remove(resource) {
    if (deleted.has(resource)) return;
    deleted.add(resource);
    for (const other of left) if (other.needs.includes(resource.id)) await remove(other);
    if (resource.type.startsWith('Custom::'))
      await request(lambda, 'Delete', resource).then(() => tick(deleted));
    if (HOLDS_TASKS.test(resource.type) && fargate.alive().length > 0)
      throw new Error(`${resource.id} cannot be deleted while tasks run.`);
  }
  for (const resource of left) await remove(resource);
}

async function request(lambda, RequestType, { id, type, properties }, OldResourceProperties) {
  let answer;
  const server = await serve(async ({ method, headers, body }) => {
    // The real URL is signed for a PUT with no content type.
    if (method !== 'PUT' || headers['content-type']) return { status: 403 };
    answer = JSON.parse(body);
    return { status: 200 };
  }, console.error);
  const ids = { StackId: STACK, RequestId: randomUUID(), LogicalResourceId: id };
  const event = {
    ...ids,
    RequestType,
    ResponseURL: server.url,
    ResourceType: type,
    ResourceProperties: properties,
    OldResourceProperties,
  };
  const { error } = await lambda.invoke(properties.ServiceToken, event, { isAsync: true });
  server.close();
  const isOwn =
    answer?.PhysicalResourceId && Object.entries(ids).every(([name, value]) => answer[name] === value);
  if (!isOwn || answer.Status !== 'SUCCESS')
    throw new Error(`${RequestType} of ${id} failed: ${error ?? JSON.stringify(answer)}`);
}
