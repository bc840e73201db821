/** Loopback stand-ins for single AWS services, each with a real SDK client. */
import { once } from 'node:events';
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import dynalite from 'dynalite';
import { buildApp } from 'fauxqs';
import { tableLayout as layout } from '../../src/aws/layout.ts';

export const settingsFor = (port) => ({
  endpoint: `http://127.0.0.1:${port}`,
  region: 'us-east-1',
  credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
});

const keys = (hash, range) => [
  { AttributeName: hash, KeyType: 'HASH' },
  { AttributeName: range, KeyType: 'RANGE' },
];

export async function startDynamo() {
  const server = dynalite({ createTableMs: 0 }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = new DynamoDBClient(settingsFor(server.address().port));
  const types = { [layout.partition]: 'S', [layout.sort]: 'S', [layout.dueShard]: 'N', [layout.due]: 'N' };
  const TableName = 'millrace';
  await client.send(
    new CreateTableCommand({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: keys(layout.partition, layout.sort),
      AttributeDefinitions: Object.entries(types).map(([AttributeName, AttributeType]) => ({
        AttributeName,
        AttributeType,
      })),
      GlobalSecondaryIndexes: [
        {
          IndexName: layout.dueIndex,
          KeySchema: keys(layout.dueShard, layout.due),
          Projection: { ProjectionType: 'KEYS_ONLY' },
        },
      ],
    }),
  );
  await waitUntilTableExists({ client, maxWaitTime: 30, minDelay: 0.01, maxDelay: 0.05 }, { TableName });
  const close = () => new Promise((resolve) => (client.destroy(), server.close(resolve)));
  return { client, tableName: TableName, close };
}

export async function startSqsAndS3() {
  const app = buildApp({ logger: false });
  await app.listen({ host: '127.0.0.1', port: 0 });
  const settings = settingsFor(app.server.address().port);
  const sqs = new SQSClient({ ...settings, useQueueUrlAsEndpoint: false });
  const s3 = new S3Client(settings);
  await s3.send(new CreateBucketCommand({ Bucket: 'millrace' }));
  return { sqs, s3, bucket: 'millrace', close: () => (sqs.destroy(), s3.destroy(), app.close()) };
}
