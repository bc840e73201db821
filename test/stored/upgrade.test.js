/** A stack of an earlier version, with its runs at work, is updated in place on the test bed. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { expect, onTestFinished, test } from 'vitest';
import { startBed } from '../aws/bed/bed.js';
import { expectAllAllowed } from '../aws/helpers.js';
import { tasksOf } from '../support/project.js';
import { FIXTURES, restoreDump, TEMPLATES } from './dump.js';
import { endOf, expectDataEnded, expectResultsKept } from './endings.js';
import { readHistory } from './history.js';
import { compareVersions, copyProject } from './projects.js';

/** The old functions are not kept. This stands in for each, and only answers CloudFormation. */
const OLD_CODE = `export async function handler({ ResponseURL, StackId, RequestId, LogicalResourceId }) {
  const Data = { live: 100, backfill: 100, callbacks: 10, scheduler: 10 };
  const answer = { Status: 'SUCCESS', Data, PhysicalResourceId: LogicalResourceId, StackId, RequestId, LogicalResourceId };
  await fetch(ResponseURL, { method: 'PUT', body: Buffer.from(JSON.stringify(answer)) });
}`;

test.each(readdirSync(TEMPLATES).map((file) => file.replace('.json.gz', '')))(
  'a stack of %s keeps its table and its bucket, and finishes its runs at work',
  async (version) => {
    const bed = await startBed(undefined, { now: '2024-03-05T03:00Z' });
    onTestFinished(bed.close);
    const text = gunzipSync(readFileSync(join(TEMPLATES, `${version}.json.gz`))).toString();
    // So the update replaces the stand-in even in a function whose code has not changed since.
    const template = JSON.parse(text.replaceAll('"S3Key":"', '"S3Key":"old-'));
    const code = bed.scratch.folder({
      'package.json': '{ "type": "module" }',
      '_millrace/bin/deployer.js': OLD_CODE,
      'framework.js': "export { handler as onEvent } from './_millrace/bin/deployer.js';",
    });
    await bed.deployAssembly({ template, outdir: code, assetOf: () => code });
    const old = bed.stack;
    const [table, bucket] = ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'].map((type) => old.one(type));
    const fixture = join(FIXTURES, version, 'aws');
    await restoreDump(fixture, { ...bed.sdk(), TableName: table.Ref, Bucket: bucket.Ref });

    const project = copyProject(version, 'aws', bed.scratch.folder());
    await bed.deploy(project, { props: () => ({ architecture: Architecture.ARM_64 }) });
    // CloudFormation replaces a resource whose id changes, and a table or a bucket whose keys or name do.
    const kept = ({ all }) =>
      all
        .filter(({ type }) => /^(Custom|AWS::(DynamoDB|S3|SQS|Cognito|ApiGatewayV2::Api))/.test(type))
        .map(({ id, type, properties: { KeySchema, TableName, BucketName, FifoQueue } }) => ({
          id,
          type,
          KeySchema,
          TableName,
          BucketName,
          FifoQueue,
        }));
    // The queues now share their dead-letter queues. Those of 0.1.0 held only hints, which ticks repeat.
    const lasting = kept(old).filter(({ id }) => !/(?<!Nudges)DeadLetters/.test(id));
    expect(kept(bed.stack)).toEqual(expect.arrayContaining(lasting));
    expect(bed.stack.one(table.type).properties).toEqual(table.properties);

    const { api } = bed;
    await api.signal({ dag: 'release', id: 'first', name: 'approved', payload: 'late' });
    const { history } = JSON.parse(readFileSync(join(fixture, 'answers.json'), 'utf8'));
    const atWork = history.runs.filter(({ endedAt }) => !endedAt);
    expect(atWork.length).toBeGreaterThan(5);
    const hasEnded = async ({ dag, run }) =>
      (await api.listRuns({ dag })).items.find((one) => one.run === run).endedAt;
    for (const run of atWork)
      await bed.minutesUntil(async () => {
        if (await hasEnded(run)) return true;
        // One job starts only now, and its first check is an hour away.
        if (run.dag === 'training') bed.advance('30m');
      });
    await bed.until(async () => (await api.listBackfills({})).items.every(({ endedAt }) => endedAt));
    if (compareVersions(version, '0.2.0') >= 0)
      await expectDataEnded({ api, until: bed.minutesUntil }, 'aws');

    const { runs, releases } = await readHistory(api);
    // A task from before releases takes the newest.
    const { release = releases[0].release } = atWork.find(
      ({ dag, run }) => dag === 'release' && run === 'first',
    ).tasks.ship;
    const now = ({ dag, run }) => runs.find((one) => one.dag === dag && one.run === run);
    expect(atWork.map((run) => now(run).state)).toEqual(atWork.map(endOf));
    expect(now({ dag: 'release', run: 'first' }).tasks.ship).toMatchObject({
      output: ['late', null],
      release,
    });
    expect(tasksOf(now({ dag: 'training', run: 'first' }), 'output').train).toMatchObject({
      startedEarly: true,
    });
    expectResultsKept(history, runs);
    expectAllAllowed(bed);
  },
);
