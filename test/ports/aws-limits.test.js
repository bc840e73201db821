/** Limits of the real services that the ports' own suites do not reach. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { S3Client } from '@aws-sdk/client-s3';
import { expect, onTestFinished, test } from 'vitest';
import { inBatches } from '../../src/aws/batches.ts';
import { clientOptions } from '../../src/aws/client-options.ts';
import { dynamoTable } from '../../src/aws/dynamo-table.ts';
import { s3Blobs } from '../../src/aws/s3-blobs.ts';
import { settingsFor, startDynamo } from './stand-ins.js';

test('large records are all read, though each call gives only a megabyte of them', async () => {
  const { client, tableName, close } = await startDynamo();
  onTestFinished(close);
  const calls = [];
  const table = dynamoTable({ send: (command) => (calls.push(command), client.send(command)) }, tableName);
  const body = randomBytes(380_000).toString('base64');
  const rows = Array.from({ length: 27 }, (_, at) => ({ partition: 'p', sort: `${at}`, version: 1, body }));
  for (const row of rows) await table.put(row);
  expect((await table.getMany(rows)).map((row) => row.body === body)).toEqual(rows.map(() => true));
  expect(calls.length - rows.length).toBeGreaterThan(7);
});

test('a batch of which nothing is ever done is given up', async () => {
  await expect(inBatches([1, 2], 10, async (batch) => batch)).rejects.toThrow(
    'left 2 items of a batch undone',
  );
});

test('a reply that stalls after its headers is given up', async () => {
  const server = createServer((_, response) =>
    response.writeHead(200, { 'content-length': 10 }).write('half'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const client = new S3Client({ ...settingsFor(server.address().port), ...clientOptions(300) });
  await expect(s3Blobs(client, 'bucket').get('key')).rejects.toMatchObject({ name: 'TimeoutError' });
});
