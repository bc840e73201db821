/** A host that is a stack on the AWS test bed. CPU time is summed over its functions, and memory is the largest one's. */
import { childrenOf, cpuSeconds, peakMb } from './usage.js';

const BATCH = 25;

function bytesOf({ body, pk, sk }) {
  return (
    Buffer.byteLength(pk.S + sk.S) +
    (body.B ? Buffer.byteLength(body.B, 'base64') : Buffer.byteLength(body.S))
  );
}

export async function onBed(files, work) {
  const { BatchWriteItemCommand } = await import('@aws-sdk/client-dynamodb');
  const { startBed } = await import('../../test/aws/bed/bed.js');
  const bed = await startBed(files, { now: '2030-06-01T12:00Z' });
  bed.gatherNudges(10);
  const functions = () => childrenOf(process.pid);
  const totals = () => ({
    cpu: functions().reduce((sum, pid) => sum + cpuSeconds(pid), 0),
    calls: bed.calls.length,
  });

  function since(before) {
    const calls = bed.calls.slice(before.calls).filter(({ role }) => role.includes('Role'));
    const units = (name) => calls.reduce((sum, call) => sum + (call.units[name] ?? 0), 0);
    const failed = bed.lambda.invocations.find(({ error, refused }) => error ?? refused);
    if (failed) throw new Error(`${failed.name} failed: ${failed.error ?? failed.refused}`);
    return {
      'CPU (s)': totals().cpu - before.cpu,
      requests: calls.length,
      'read units': units('dynamoRead'),
      'write units': units('dynamoWrite'),
      'peak (MB)': Math.max(...functions().map(peakMb)),
      'largest record (KB)':
        calls.reduce((most, { input }) => Math.max(most, input.Item ? bytesOf(input.Item) : 0), 0) / 1024,
    };
  }

  async function until(condition) {
    await bed.settle();
    if (!(await condition())) throw new Error('The stack came to rest with its work undone.');
  }

  try {
    return await work({
      api: bed.api,
      now: bed.now,
      until,
      async tick() {
        bed.advance('1m');
        await bed.tick();
        await bed.settle();
      },
      runsEnded: () => bed.lambda.logs.filter(({ line }) => line.includes('RunsSucceeded')).length,
      sinceStart: () => since({ cpu: 0, calls: 0 }),
      meter: () => since.bind(undefined, totals()),
      async plant(rows) {
        const { dynamodb } = bed.sdk();
        const table = bed.stack.one('AWS::DynamoDB::Table').Ref;
        for (let at = 0; at < rows.length; at += BATCH) {
          const puts = rows.slice(at, at + BATCH).map(({ partition, sort, body }) => ({
            PutRequest: {
              Item: { pk: { S: partition }, sk: { S: sort }, version: { N: '1' }, body: { S: body } },
            },
          }));
          await dynamodb.send(new BatchWriteItemCommand({ RequestItems: { [table]: puts } }));
        }
      },
    });
  } finally {
    await bed.close();
  }
}
