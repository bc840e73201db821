import { CreateQueueCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import { expect, onTestFinished, test } from 'vitest';
import { sqsReceiver } from '../../src/aws/sqs-receiver.ts';
import { startSqsAndS3 } from './stand-ins.js';

test('a worker takes the lowest tier first, and none past the last that it has room for', async () => {
  const { sqs, close } = await startSqsAndS3();
  onTestFinished(close);
  const urls = [];
  for (const QueueName of ['callback', 'live', 'background'])
    urls.push((await sqs.send(new CreateQueueCommand({ QueueName }))).QueueUrl);
  for (const tier of [2, 0, 1])
    await sqs.send(new SendMessageCommand({ QueueUrl: urls[tier], MessageBody: String(tier) }));

  const receiver = sqsReceiver(sqs, urls);
  const received = async (lastTier) => (await receiver.receive(10, lastTier)).map(({ body }) => body);
  expect(await receiver.depths()).toEqual([1, 1, 1]);
  expect(await received()).toEqual([0]);
  expect(await received()).toEqual([1]);
  expect(await received(1)).toEqual([]);
  expect(await received(2)).toEqual([2]);
  expect(await receiver.depth()).toBe(0);
});
