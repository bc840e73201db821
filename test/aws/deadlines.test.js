import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBed } from './bed/bed.js';
import { expectAllAllowed, expectNoErrors } from './helpers.js';

const source = `import { dag } from 'millrace';
const daily = { schedule: '@daily', firstRun: '2030-01-02' };
export default [
  dag('clôture', { ...daily, deadline: { by: '02:00', alarm: true, remediation: 'Call about {date}.' } }, (d) => {
    d.sensor('file', { every: '6h' }, () => false);
  }),
  dag('broken', { ...daily, deadline: '02:00' }, (d) => {
    d.task('load', () => { throw new Error('Broken.'); });
  }),
  dag('fine', { ...daily, deadline: '02:00' }, (d) => { d.task('load', () => 1); }),
];`;
let bed;

beforeAll(async () => {
  const props = () => ({ email: 'oncall@example.com', dashboard: true, topicKey: true });
  bed = await startBed({ 'dags/all.ts': source }, { now: '2030-01-01T23:30Z', props });
  await bed.settle();
  // The last step is an outage that spans the deadline.
  for (const step of ['31m', '3h']) {
    bed.advance(step);
    await bed.tick();
    await bed.settle();
  }
});
afterAll(() => bed?.close());

const published = (type) =>
  bed.calls
    .filter(({ operation }) => operation === 'Publish')
    .map(({ input }) => ({ topic: input.TopicArn, ...JSON.parse(input.Message) }))
    .filter((event) => event.type === type)
    .sort((a, b) => a.dag.localeCompare(b.dag));

/** Each data point that CloudWatch would read from the logs, named as an alarm names its metric. */
const emitted = () =>
  bed.lambda.logs.flatMap(({ line }) => {
    const entry = JSON.parse(line);
    return entry._aws.CloudWatchMetrics.flatMap(({ Namespace, Dimensions, Metrics }) =>
      Metrics.flatMap(({ Name: MetricName }) =>
        Dimensions.map((set) => ({
          Namespace,
          MetricName,
          Dimensions: set.toSorted().map((Name) => ({ Name, Value: entry[Name] })),
          value: entry[MetricName],
        })),
      ),
    );
  });
const valuesOf = (name) => emitted().flatMap(({ MetricName, value }) => (MetricName === name ? value : []));

test('each miss and each failed run reaches SNS, with no callback set', () => {
  const topic = bed.stack.one('AWS::SNS::Topic', /Topic/).Ref;
  const at = '2030-01-02T02:00:00.000Z';
  expect(published('deadline.missed')).toMatchObject([
    { topic, at, dag: 'broken', task: 'load', reason: expect.stringContaining('Broken.') },
    {
      topic,
      at,
      dag: 'clôture',
      task: 'file',
      remediation: 'Call about 2030-01-01.',
      url: `${bed.url}/dags/cl%C3%B4ture/runs/20300101T0000Z/tasks/file`,
    },
  ]);
  expect(published('run.failed')).toMatchObject([{ topic, dag: 'broken' }]);
  expectNoErrors(bed);
});

test("the stack's alarm counts both misses, and the alarm of the DAG that asked for one counts its own", () => {
  const alarms = bed.stack.ofType('AWS::CloudWatch::Alarm').filter(({ id }) => id.includes('DeadlineMissed'));
  const counts = alarms.map(({ properties: { Namespace, MetricName, Dimensions, ...rest } }) => {
    expect(rest).toMatchObject({
      AlarmActions: [bed.stack.one('AWS::SNS::Topic', /Topic/).Ref],
      ComparisonOperator: 'GreaterThanThreshold',
      Threshold: 0,
      TreatMissingData: 'notBreaching',
    });
    const name = JSON.stringify({ Namespace, MetricName, Dimensions });
    return emitted().flatMap(({ value, ...metric }) => (JSON.stringify(metric) === name ? value : []));
  });
  expect(counts).toEqual([[1, 1], [1]]);
});

test('metrics count run results, and show how far behind the outage left the scheduler', () => {
  expect([valuesOf('RunsSucceeded'), valuesOf('RunsFailed')]).toEqual([[1], [1]]);
  expect(Math.max(...valuesOf('SchedulingLag'))).toBeGreaterThan(3_600_000);
});

test('the email is subscribed, and the dashboard shows every metric that was emitted', () => {
  expect(bed.stack.one('AWS::SNS::Subscription').properties).toEqual({
    Protocol: 'email',
    Endpoint: 'oncall@example.com',
    TopicArn: bed.stack.one('AWS::SNS::Topic', /Topic/).Ref,
  });
  const { widgets } = JSON.parse(bed.stack.one('AWS::CloudWatch::Dashboard').properties.DashboardBody);
  const shown = widgets.flatMap(({ properties }) => properties.metrics.map(([, name]) => name));
  const names = emitted().map(({ MetricName }) => MetricName);
  expect(shown).toEqual(expect.arrayContaining([...names, 'ApproximateNumberOfMessagesVisible']));
});

test('status and next show deadlines through the API', async () => {
  const cli = async (...args) => (await bed.exec('bin/millrace.js', [...args, '--url', bed.url])).stdout;
  const [status, next] = await Promise.all([cli('status', 'clôture'), cli('next', 'fine')]);
  expect(status).toContain('Deadline of the run for 2030-01-01: 2030-01-02 02:00Z missed.');
  expect(next).toMatch(/2030-01-03 00:00Z +2030-01-03 02:00Z/);
  expectAllAllowed(bed);
});
