/** What the stack costs: requests are counted on the AWS test bed, and priced from the list. */
import { setTimeout as delay } from 'node:timers/promises';
import { mono } from './graphs.js';
import { CALL_SECONDS, costOf, IDLE_POLLS_A_MINUTE, MINUTES_A_MONTH, totalOf } from './prices.js';

/** CloudWatch Logs adds this much to each line. */
const LINE_BYTES = 26;
const IDLE_TICKS = 10;
const SENSORS = 2_000;
/** Assumed, and not measured: a call to a service, and a message's way from its queue into a warm function. */
const [CALL_MS, HOP_MS] = [10, 50];
const SERVICES = { DynamoDB: /^dynamo/, SQS: /^sqs/, Lambda: /^lambda/, 'S3 and logs': /^(s3|log)/ };

const projectOf = (tasks, options = {}) => ({
  'dags/graph.json': JSON.stringify(tasks),
  'dags/bench.ts': `import { dag } from 'millrace';
import tasks from './graph.json';
export default dag('bench', ${JSON.stringify(options)}, (d) => {
  for (const { id, after } of tasks) d.task(id, { after }, () => {});
});`,
});

export async function onBed(project, measure) {
  const { startBed } = await import('../test/aws/bed/bed.js');
  const bed = await startBed(project, { now: '2030-01-01T12:00Z' });
  try {
    await bed.settle();
    return await measure(bed);
  } finally {
    await bed.close();
  }
}

/** All that is billed while `act` and its consequences run. */
export async function billed(bed, act) {
  const lists = [bed.calls, bed.lambda.invocations, bed.lambda.logs];
  const before = lists.map(({ length }) => length);
  await act();
  await bed.settle();
  const [calls, invocations, logs] = lists.map((list, at) => list.slice(before[at]));
  const units = totalOf([
    ...calls.map((call) => call.units),
    ...invocations.map(({ units, memory }) => ({
      ...units,
      lambdaCall: 1,
      lambdaGbSecond: (CALL_SECONDS * memory) / 1024,
    })),
    ...logs.map(({ line }) => ({ logByte: Buffer.byteLength(line) + LINE_BYTES })),
  ]);
  return { units, invocations, logs };
}

async function requireSuccesses(bed, count) {
  const [run] = (await bed.api.listRuns({ dag: 'bench', limit: 1 })).items;
  if (run?.counts.success !== count) throw new Error(`The run ended as ${JSON.stringify(run)}.`);
}

function busy(size, label) {
  return onBed(projectOf(mono), async (bed) => {
    bed.gatherNudges(size);
    const { units, invocations } = await billed(bed, () => bed.api.trigger({ dag: 'bench' }));
    await requireSuccesses(bed, mono.length);
    const batches = invocations.filter(({ name }) => name.includes('Scheduler'));
    const aMillion = (only) => (costOf(units, only) / mono.length) * 1e6;
    return {
      [`${label}: nudges a batch`]: batches.flatMap(({ event }) => event.Records).length / batches.length,
      [`${label}: write units a task`]: units.dynamoWrite / mono.length,
      [`${label}: read units a task`]: units.dynamoRead / mono.length,
      [`${label}: a million no-op tasks ($)`]: aMillion(),
      ...Object.fromEntries(
        Object.entries(SERVICES).map(([name, only]) => [`${label}: of which ${name} ($)`, aMillion(only)]),
      ),
    };
  });
}

/** Copies the record of the one finished run to earlier hours, numbered `from` up to `to`. */
async function addHistory(bed, from, to) {
  const { BatchWriteItemCommand } = await import('@aws-sdk/client-dynamodb');
  const { keyAt } = await import('../dist/src/core/time/timeline.js');
  const { TableName, Item } = bed.calls.findLast(({ input }) => input.Item?.pk.S === 'run#bench').input;
  const { dynamodb } = bed.sdk();
  for (let at = from; at < to; at += 25) {
    const puts = Array.from({ length: Math.min(25, to - at) }, (_, next) => ({
      PutRequest: {
        Item: { ...Item, sk: { S: `at#${keyAt(Date.UTC(2029, 0) - (at + next) * 3_600_000)}` } },
      },
    }));
    await dynamodb.send(new BatchWriteItemCommand({ RequestItems: { [TableName]: puts } }));
  }
}

function idle() {
  return onBed(projectOf([{ id: 'only', after: [] }], { schedule: '@daily' }), async (bed) => {
    await requireSuccesses(bed, 1);
    const ticks = () =>
      billed(bed, async () => {
        for (let tick = 0; tick < IDLE_TICKS; tick++) {
          bed.advance('1m');
          await bed.tick();
        }
      });
    // The DAG's last look for lost nudges is not idling.
    await ticks();
    await addHistory(bed, 1, 10);
    const few = await ticks();
    await addHistory(bed, 10, 100_000);
    const many = await ticks();

    const count = (type) => bed.stack.ofType(type).length;
    const polls = bed.stack.ofType('AWS::Lambda::EventSourceMapping').map(({ properties }) => ({
      [properties.EventSourceArn.endsWith('.fifo') ? 'sqsFifoRequest' : 'sqsRequest']:
        IDLE_POLLS_A_MINUTE * MINUTES_A_MONTH,
    }));
    const emitted = few.logs.flatMap(({ line }) => JSON.parse(line)._aws?.CloudWatchMetrics ?? []);
    const metrics = new Set(
      emitted.flatMap(({ Metrics, Dimensions }) =>
        Metrics.flatMap(({ Name }) => Dimensions.map((set) => Name + set)),
      ),
    );
    const parts = {
      ticks: (costOf(few.units) / IDLE_TICKS) * MINUTES_A_MONTH,
      'idle polling': costOf(totalOf(polls)),
      alarms: costOf({ alarm: count('AWS::CloudWatch::Alarm') }),
      metrics: costOf({ metric: metrics.size }),
      'KMS keys': costOf({ kmsKey: count('AWS::KMS::Key') }),
    };
    return {
      'idle month ($)': Object.values(parts).reduce((sum, cost) => sum + cost),
      ...Object.fromEntries(Object.entries(parts).map(([name, cost]) => [`idle month: ${name} ($)`, cost])),
      'idle stack, custom metrics': metrics.size,
      'idle tick, read units with 10 finished runs': few.units.dynamoRead / IDLE_TICKS,
      'idle tick, read units with 100,000 finished runs': many.units.dynamoRead / IDLE_TICKS,
    };
  });
}

/** The calls and queue hops that lie between a task's end and the start of its child, and a cancel with a slow table. */
function latency() {
  const project = {
    'dags/bench.ts': `import { dag } from 'millrace';
export default [
  dag('pair', (d) => d.task('second', { after: d.task('first', () => {}) }, () => {})),
  dag('sensors', { maxActiveTasks: ${SENSORS} }, (d) => {
    for (let at = 0; at < ${SENSORS}; at++) d.sensor('s' + at, { every: '1h' }, () => false);
  }),
];`,
  };
  return onBed(project, async (bed) => {
    // A call that begins while another is under way adds no time.
    const inSeries = new Set();
    let underWay = 0;
    const stopCounting = bed.intercept(async (call) => {
      if (/Receive|Delete/.test(call.operation)) return;
      if (underWay++ === 0) inSeries.add(call);
      await delay(5 * CALL_MS);
      underWay--;
    });
    // The first run starts the functions, which then read what they keep.
    for (const id of ['cold', 'warm']) await billed(bed, () => bed.api.trigger({ dag: 'pair', id }));
    stopCounting();
    const writesOf = (task) => (call) =>
      call.input.Item?.sk.S === task && call.input.Item.pk.S.endsWith('#warm');
    const own = bed.calls
      .slice(bed.calls.findLastIndex(writesOf('first')), bed.calls.findIndex(writesOf('second')) + 1)
      .filter((call) => inSeries.has(call));
    const hops = own.filter(({ service }) => service === 'sqs').length;

    await billed(bed, () => bed.api.trigger({ dag: 'sensors', id: 'r' }));
    const stop = bed.intercept(({ service }) => (service === 'dynamodb' ? delay(CALL_MS) : undefined));
    const began = performance.now();
    await bed.api.cancel({ dag: 'sensors', id: 'r' });
    const cancelMs = performance.now() - began;
    stop();
    await bed.settle();
    return {
      "calls in series from a task's end to its child's start": own.length,
      'of which lead to a queue hop': hops,
      [`an estimate of that time, at ${CALL_MS} ms a call and ${HOP_MS} ms a hop (ms)`]:
        own.length * CALL_MS + hops * HOP_MS,
      [`cancelling ${SENSORS} sensors, at ${CALL_MS} ms a call to the table (ms)`]: cancelMs,
    };
  });
}

async function aws() {
  return {
    ...(await busy(10, 'mono-1400, in tens')),
    ...(await busy(1, 'mono-1400, one by one')),
    ...(await idle()),
  };
}

export const benchmarks = { aws, latency };
