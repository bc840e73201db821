import { Duration, Validations } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { CfnQueue } from 'aws-cdk-lib/aws-sqs';
import { AwsSolutionsChecks } from 'cdk-nag';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { iamOf } from '../aws/bed/iam.js';
import { openScratch } from '../aws/bed/project.js';
import { synthesize } from '../aws/bed/synthesize.js';
import { resolveTemplate } from '../aws/bed/template.js';

const scratch = openScratch();
const project = scratch.folder({
  'dags/one.ts':
    "import { dag } from 'millrace';\nexport default dag('one', (d) => { d.task('only', () => {}); });",
});
afterAll(scratch.remove);

const propertiesOf = (stack, type) => stack.ofType(type).map(({ properties }) => properties);

function addNag(stack) {
  const app = stack.node.root;
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
}

function violationsIn(outdir) {
  const { pluginReports } = JSON.parse(readFileSync(join(outdir, 'validation-report.json'), 'utf8'));
  return pluginReports.flatMap(({ pluginName, violations }) =>
    violations.flatMap(({ ruleName, violatingConstructs }) =>
      violatingConstructs.map(({ constructPath }) => `${constructPath} ${pluginName} ${ruleName}`),
    ),
  );
}

describe('the default stack', () => {
  let assembly;
  let stack;
  beforeAll(() => {
    assembly = synthesize(scratch, project, { validate: true, extend: (_, scope) => addNag(scope) });
    stack = resolveTemplate(assembly.template);
  });

  test("passes the CDK's validator and cdk-nag", () => {
    expect(violationsIn(assembly.outdir)).toEqual([]);
  });

  test("opens no route but the console's files, and has no function URL, and no self sign-up", () => {
    const routes = propertiesOf(stack, 'AWS::ApiGatewayV2::Route').map(
      (route) => `${route.RouteKey} ${route.AuthorizationType}`,
    );
    expect(routes.sort()).toEqual([
      'GET / NONE',
      'GET /api/{proxy+} JWT',
      'GET /assets/{proxy+} NONE',
      'GET /backfills NONE',
      'GET /backfills/{proxy+} NONE',
      'GET /dags/{proxy+} NONE',
      'GET /datasets NONE',
      'GET /iam/api/{proxy+} AWS_IAM',
      'GET /operations NONE',
      'GET /operations/{proxy+} NONE',
      'POST /api/{proxy+} JWT',
      'POST /iam/api/{proxy+} AWS_IAM',
      'POST /push/api/{proxy+} AWS_IAM',
    ]);
    expect(stack.ofType('AWS::Lambda::Url')).toEqual([]);
    expect(
      stack.one('AWS::Cognito::UserPool').properties.AdminCreateUserConfig.AllowAdminCreateUserOnly,
    ).toBe(true);
  });

  test('reserves no concurrency, and opts out of loop detection', () => {
    const ours = propertiesOf(stack, 'AWS::Lambda::Function').filter(({ Handler }) =>
      Handler.startsWith('_millrace'),
    );
    expect(ours.map((one) => [one.ReservedConcurrentExecutions, one.RecursiveLoop])).toEqual(
      Array(6).fill([undefined, 'Allow']),
    );
  });

  test("requires an authenticator, as Cognito's page offers no optional one", () => {
    expect(stack.one('AWS::Cognito::UserPool').properties).toMatchObject({
      MfaConfiguration: 'ON',
      EnabledMfas: ['SOFTWARE_TOKEN_MFA'],
    });
  });

  test('has the logical ids of version 0.1.0 wherever a replacement would lose data or stop work', () => {
    const idOf = (type) => stack.one(type).id;
    expect(
      ['AWS::DynamoDB::Table', 'AWS::S3::Bucket', 'AWS::Cognito::UserPool', 'AWS::ECS::Cluster'].map(idOf),
    ).toEqual([
      'PipelinesStorageTableD22C655F',
      'PipelinesStorageBucket5912E53E',
      'PipelinesApiSignInUsers628DB66F',
      'PipelinesClusterEcs34FAE5E3',
    ]);
    const steps = ['Custom::MillraceDags', 'Custom::MillraceEmptyCluster'].map((type) => stack.one(type));
    expect(steps.map(({ id, properties }) => [id, stack.named(properties.ServiceToken).id])).toEqual([
      ['PipelinesDeployerDagsF4E09B68', 'PipelinesDeployerFunctionF73A55E6'],
      ['PipelinesDeployerEmptyingC7C869DB', 'PipelinesDeployerFunctionF73A55E6'],
    ]);
  });

  test('lifts the limit of 300 nudges a second', () => {
    expect(stack.one('AWS::SQS::Queue', /Nudges(?!Dead)/).properties).toMatchObject({
      DeduplicationScope: 'messageGroup',
      FifoThroughputLimit: 'perMessageGroupId',
    });
  });

  test('fixes no name that could collide', () => {
    const named = stack.all.flatMap(({ type, properties }) =>
      Object.keys(properties)
        .filter((key) => key.endsWith('Name'))
        .map((key) => `${type} ${key}`),
    );
    // Each of these refers to something else, need not be unique, or is unique within its parent.
    expect([...new Set(named)].sort()).toEqual([
      'AWS::ApiGatewayV2::Api Name',
      'AWS::ApiGatewayV2::Authorizer Name',
      'AWS::ApiGatewayV2::Stage StageName',
      'AWS::CloudWatch::Alarm MetricName',
      'AWS::Cognito::UserPoolGroup GroupName',
      'AWS::IAM::Policy PolicyName',
      'AWS::Lambda::EventInvokeConfig FunctionName',
      'AWS::Lambda::EventSourceMapping FunctionName',
      'AWS::Lambda::Permission FunctionName',
    ]);
    const { id, properties } = stack.one('AWS::Cognito::UserPoolDomain');
    expect(JSON.stringify(assembly.template.Resources[id])).toContain('AWS::StackId');
    expect(properties.Domain).toMatch(/^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$/);
  });

  test('keeps only the table and the bucket when it is destroyed, and can recover the table', () => {
    const kept = stack.all.filter(({ deletionPolicy }) => deletionPolicy?.startsWith('Retain'));
    expect(kept.map(({ type }) => type)).toEqual([
      'AWS::DynamoDB::Table',
      'AWS::S3::Bucket',
      'Custom::MillraceNewBucket',
    ]);
    expect(kept[0].properties.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled).toBe(true);
    expect(propertiesOf(stack, 'AWS::Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays)).toEqual(
      Array(10).fill(90),
    );
  });

  test('encrypts the bucket and the queues, and pays for no key', () => {
    const { BucketEncryption, PublicAccessBlockConfiguration } = stack.one('AWS::S3::Bucket').properties;
    expect(BucketEncryption.ServerSideEncryptionConfiguration).toMatchObject([
      { ServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms' } },
    ]);
    expect(Object.values(PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(
      propertiesOf(stack, 'AWS::SQS::Queue').map(({ SqsManagedSseEnabled }) => SqsManagedSseEnabled),
    ).toEqual(Array(11).fill(true));
    expect(stack.ofType('AWS::KMS::Key')).toEqual([]);
  });

  test("alarms the topic on each queue's dead letters, and on a silent scheduler", () => {
    const AlarmActions = [stack.one('AWS::SNS::Topic', /Topic/).Ref];
    const alarms = propertiesOf(stack, 'AWS::CloudWatch::Alarm');
    const sources = stack.ofType('AWS::SQS::Queue').filter(({ id }) => !id.includes('DeadLetters'));
    expect(sources).toHaveLength(9);
    for (const { properties } of sources) {
      const { QueueName } = stack.named(properties.RedrivePolicy.deadLetterTargetArn);
      const alarm = alarms.find(({ Dimensions }) => Dimensions[0].Value === QueueName);
      expect(alarm).toMatchObject({ AlarmActions, Threshold: 0, ComparisonOperator: 'GreaterThanThreshold' });
    }
    const silence = {
      AlarmActions,
      Threshold: 1,
      ComparisonOperator: 'LessThanThreshold',
      TreatMissingData: 'breaching',
    };
    expect(alarms.find(({ MetricName }) => MetricName === 'Ticks')).toMatchObject(silence);
  });
});

describe('a stack with props and grants', () => {
  let stack;
  beforeAll(() => {
    const { template } = synthesize(scratch, project, {
      props: (scope) => ({
        vpc: new Vpc(scope, 'Network'),
        liveConcurrency: 4,
        backfillConcurrency: 2,
        topicKey: true,
      }),
      extend: (millrace, scope) => new Bucket(scope, 'Lake').grantRead(millrace),
    });
    stack = resolveTemplate(template);
  });

  test('lets a grant reach task code only', async () => {
    const read = { action: 's3:GetObject', resource: `${stack.one('AWS::S3::Bucket', /^Lake/).Arn}/file` };
    const allowed = [];
    for (const { id } of stack.ofType('AWS::IAM::Role'))
      if (await iamOf(stack).allows(id, read)) allowed.push(id);
    expect(allowed).toEqual([expect.stringContaining('Runner')]);
  });

  test('puts task code, and nothing else, in the VPC', () => {
    const inside = stack.ofType('AWS::Lambda::Function').filter(({ properties }) => properties.VpcConfig);
    expect(inside.map(({ id }) => id)).toEqual([expect.stringContaining('Runner')]);
    expect(inside[0].properties.VpcConfig.SubnetIds).toEqual(
      Array(2).fill(expect.stringContaining('NetworkPrivate')),
    );
  });

  test('encrypts the topics with the key that 0.1.0 made, which alarms may use', () => {
    const key = stack.one('AWS::KMS::Key');
    expect(key.id).toBe('PipelinesAlarmsKey355DCE3C');
    expect(propertiesOf(stack, 'AWS::SNS::Topic').map(({ KmsMasterKeyId }) => KmsMasterKeyId)).toEqual(
      Array(2).fill(key.Arn),
    );
    expect(key.properties.KeyPolicy.Statement).toContainEqual(
      expect.objectContaining({ Principal: { Service: 'cloudwatch.amazonaws.com' } }),
    );
  });

  test("asks for each tier's concurrency", () => {
    expect(stack.one('Custom::MillraceConcurrency').properties).toMatchObject({
      live: 4,
      backfill: 2,
      code: stack.one('AWS::Lambda::Function', /Runner/).properties.Code.S3Key,
    });
  });
});

test('both checks find faults beside the construct, and none in it with a VPC, jobs and every option', () => {
  let outdir;
  const options = {
    validate: true,
    props: (scope) => ({
      vpc: new Vpc(scope, 'Network'),
      dashboard: true,
      topicKey: true,
      email: 'oncall@example.com',
    }),
    extend(_, scope) {
      outdir = scope.node.root.outdir;
      addNag(scope);
      new CfnQueue(scope, 'Faulty', { visibilityTimeout: 1e9 });
    },
  };
  const withJobs = scratch.folder({
    'millrace.config.ts': "export default { retention: '90d' };",
    'dags/jobs.ts': `import { dag } from 'millrace';
import { athena, batch, container, emrServerless, glue, lambda, stateMachine } from 'millrace/aws';
const secrets = { A: 'name', B: 'arn:aws:secretsmanager:us-east-1:123456789012:secret:other-AbC123' };
export default dag('jobs', { schedule: '@daily', deadline: { by: '02:00', alarm: true } }, (d) => {
  d.job('box', container({ image: '123456789012.dkr.ecr.us-east-1.amazonaws.com/own:1', secrets }));
  d.job('query', athena({ query: 'select 1' }));
  d.job('glue', glue({ job: 'clean', region: 'eu-west-1' }));
  d.job('spark', emrServerless({ application: '00abc', role: 'arn:aws:iam::123456789012:role/Spark', entryPoint: 's3://a/b.py' }));
  d.job('batch', batch({ queue: 'arn:aws:batch:us-east-1:123456789012:job-queue/main', definition: 'train:3' }));
  d.job('call', lambda({ function: '123456789012:function:score' }));
  d.job('flow', stateMachine({ arn: 'arn:aws:states:us-east-1:123456789012:stateMachine:Own' }));
});`,
  });
  expect(() => synthesize(scratch, withJobs, options)).toThrow(/validation/i);
  const violations = violationsIn(outdir);
  const plugins = violations
    .filter((line) => line.startsWith('Bed/Faulty'))
    .map((line) => line.split(' ')[1]);
  expect(new Set(plugins).size).toBe(2);
  expect(violations.filter((line) => line.startsWith('Bed/Pipelines'))).toEqual([]);
});

test('keepVersions must be whole days', () => {
  expect(() => synthesize(scratch, project, { props: () => ({ keepVersions: Duration.hours(6) }) })).toThrow(
    'keepVersions must be one or more whole days',
  );
});

test('a concurrency that Lambda would refuse fails the synth', () => {
  expect(() => synthesize(scratch, project, { props: () => ({ liveConcurrency: 1 }) })).toThrow(
    'liveConcurrency must be a whole number from 2',
  );
});
