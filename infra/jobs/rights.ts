/** The least that task code needs to run one job on each service. */
import { ArnFormat, type Stack } from 'aws-cdk-lib';
import { BATCH_TAG, type Needs } from '../../src/integrations/aws/job/needs.ts';
import type { Allow } from './statements.ts';

interface Granter {
  allow: Allow;
  stack: Stack;
}

type Rights = { [Kind in Exclude<keyof Needs, 'container'>]: (need: Needs[Kind], granter: Granter) => void };

const CATALOG_READS = [
  'GetDatabase',
  'GetDatabases',
  'GetTable',
  'GetTables',
  'GetPartition',
  'GetPartitions',
  'BatchGetPartition',
];
const CATALOG_WRITES = [
  'CreateTable',
  'UpdateTable',
  'DeleteTable',
  'CreatePartition',
  'UpdatePartition',
  'DeletePartition',
  'BatchCreatePartition',
  'BatchDeletePartition',
];

const of = (service: string, ...actions: string[]): string[] =>
  actions.map((action) => `${service}:${action}`);

/** A name that is an ARN already stays as it is. */
function arnOf(stack: Stack, service: string, region: string | undefined, prefix: string, name = ''): string {
  if (name.startsWith('arn:')) return name;
  return stack.formatArn({ service, region, resource: prefix + name, arnFormat: ArnFormat.NO_RESOURCE_NAME });
}

/** Athena writes and reads a query's results with the rights of whoever asked. */
export function allowAthenaOutput(allow: Allow, bucketArn: string, folder: string): void {
  allow(of('s3', 'GetBucketLocation', 'ListBucket', 'ListBucketMultipartUploads'), [bucketArn]);
  allow(of('s3', 'GetObject', 'PutObject', 'AbortMultipartUpload', 'ListMultipartUploadParts'), [
    `${bucketArn}/${folder}*`,
  ]);
}

export const rights: Rights = {
  stateMachine(arn, { allow }) {
    // Step Functions authorizes an alias or a version against the ARN of the machine itself.
    const machine = arn.split(':', 7).join(':');
    allow(['states:StartExecution'], [machine]);
    allow(of('states', 'DescribeExecution', 'StopExecution'), [
      `${machine.replace(':stateMachine:', ':execution:')}:*`,
    ]);
  },

  athena({ workGroup, database, output, writes, region }, { allow, stack }) {
    if (workGroup !== undefined) {
      const actions = of(
        'athena',
        'StartQueryExecution',
        'GetQueryExecution',
        'GetQueryResults',
        'StopQueryExecution',
      );
      allow(actions, [arnOf(stack, 'athena', region, 'workgroup/', workGroup)]);
    }
    if (database !== undefined) {
      allow(['athena:GetDataCatalog'], [arnOf(stack, 'athena', region, 'datacatalog/AwsDataCatalog')]);
      const catalog = ['catalog', `database/${database}`, `table/${database}/*`];
      allow(
        of('glue', ...CATALOG_READS, ...(writes ? CATALOG_WRITES : [])),
        catalog.map((resource) => arnOf(stack, 'glue', region, resource)),
      );
    }
    const [, bucket, folder = ''] = /^s3:\/\/([^/]+)\/?(.*)$/s.exec(output?.replace(/\/?$/, '/') ?? '') ?? [];
    if (bucket) allowAthenaOutput(allow, `arn:${stack.partition}:s3:::${bucket}`, folder);
  },

  glue({ job, region }, { allow, stack }) {
    const actions = of('glue', 'StartJobRun', 'GetJob', 'GetJobRun', 'GetJobRuns', 'BatchStopJobRun');
    allow(actions, [arnOf(stack, 'glue', region, 'job/', job)]);
  },

  emrServerless({ application, role, region }, { allow, stack }) {
    const arn = arnOf(stack, 'emr-serverless', region, '/applications/', application);
    allow(of('emr-serverless', 'StartJobRun', 'ListJobRuns'), [arn]);
    allow(of('emr-serverless', 'GetJobRun', 'CancelJobRun'), [`${arn}/jobruns/*`]);
    if (role !== undefined)
      allow(['iam:PassRole'], [role], {
        StringEquals: { 'iam:PassedToService': 'emr-serverless.amazonaws.com' },
      });
  },

  batch({ queue, definition, region }, { allow, stack }) {
    const jobs = arnOf(stack, 'batch', region, 'job/*');
    const named = arnOf(stack, 'batch', region, 'job-definition/', definition);
    const revisions = /:\d+$/.test(definition) ? [named] : [named, `${named}:*`];
    const submitted = [arnOf(stack, 'batch', region, 'job-queue/', queue), ...revisions, jobs];
    allow(['batch:SubmitJob'], submitted);
    allow(['batch:TagResource'], submitted, { 'ForAllValues:StringEquals': { 'aws:TagKeys': [BATCH_TAG] } });
    allow(['batch:TerminateJob'], [jobs], { Null: { [`aws:ResourceTag/${BATCH_TAG}`]: 'false' } });
    // IAM offers no resource for these two.
    allow(of('batch', 'DescribeJobs', 'ListJobs'), ['*']);
  },

  lambda({ function: name, region }, { allow, stack }) {
    const [, account, rest = name] = /^(\d{12}):function:(.*)$/.exec(name) ?? [];
    const arn = name.startsWith('arn:')
      ? name
      : stack.formatArn({ service: 'lambda', region, account, resource: `function:${rest}` });
    allow(of('lambda', 'InvokeFunction', 'GetFunctionConfiguration'), [arn]);
  },
};
