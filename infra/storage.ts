import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, ProjectionType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, type LifecycleRule } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { DATA_PREFIX, tableLayout as layout, variables } from '../src/aws/layout.ts';
import { blobPrefixes } from '../src/engine/store/keys.ts';
import { acknowledge } from './acknowledge.ts';

/** What a role may touch. Records go by the patterns of their partition keys, and objects by prefix. */
export interface StorageAccess {
  readRecords: readonly string[];
  writeRecords: readonly string[];
  deleteRecords?: readonly string[];
  readDue?: boolean;
  readObjects: readonly string[];
  writeObjects?: readonly string[];
  deleteObjects?: readonly string[];
}

/** Without a limit, a file that is published every minute would be stored 43,200 times in a month. */
const VERSIONS_OF_A_FILE = 10;

/** Where rules overlap, S3 follows the one that deletes first. A day is the least that it allows. */
function lifecycleRules(keepVersions: Duration): LifecycleRule[] {
  const days = keepVersions.toDays({ integral: false });
  if (!Number.isInteger(days) || days < 1)
    throw new Error(`keepVersions must be one or more whole days, and is ${keepVersions.toHumanString()}.`);
  const day = Duration.days(1);
  const { logs, outputs, conf, releases } = blobPrefixes;
  return [
    {
      abortIncompleteMultipartUploadAfter: day,
      noncurrentVersionExpiration: keepVersions,
      expiredObjectDeleteMarker: true,
    },
    { prefix: DATA_PREFIX, noncurrentVersionExpiration: day, noncurrentVersionsToRetain: VERSIONS_OF_A_FILE },
    // What the retention deletes must not live on as an old version.
    ...[logs, outputs, conf, releases].map((prefix) => ({ prefix, noncurrentVersionExpiration: day })),
  ];
}

/** The table and the bucket. Both outlive the stack, unless the deploy that creates them fails. */
export class Storage extends Construct {
  readonly table: Table;
  readonly bucket: Bucket;
  readonly environment: Record<string, string>;

  constructor(scope: Construct, id: string, keepVersions = Duration.days(30)) {
    super(scope, id);
    this.table = new Table(this, 'Table', {
      partitionKey: { name: layout.partition, type: AttributeType.STRING },
      sortKey: { name: layout.sort, type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    this.table.addGlobalSecondaryIndex({
      indexName: layout.dueIndex,
      partitionKey: { name: layout.dueShard, type: AttributeType.NUMBER },
      sortKey: { name: layout.due, type: AttributeType.NUMBER },
      projectionType: ProjectionType.KEYS_ONLY,
    });
    this.bucket = new Bucket(this, 'Bucket', {
      // Under KMS an ETag is no digest of the content, so the fence of a publish also notices a rewrite of equal bytes.
      encryption: BucketEncryption.KMS_MANAGED,
      bucketKeyEnabled: true,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      versioned: true,
      lifecycleRules: lifecycleRules(keepVersions),
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    acknowledge(
      this.bucket,
      'S1',
      'Access logs need a second bucket that grows with every task. CloudTrail data events can cover this one.',
    );
    this.environment = {
      [variables.table]: this.table.tableName,
      [variables.bucket]: this.bucket.bucketName,
    };
  }

  grant({ grantPrincipal }: IGrantable, access: StorageAccess): void {
    const allow = (actions: string[], resources: string[], conditions?: Record<string, unknown>): void => {
      if (resources.length > 0)
        grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
    };
    const allowRecords = (actions: string[], keys: readonly string[] = []): void => {
      allow(actions, keys.length > 0 ? [this.table.tableArn] : [], {
        'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': keys },
      });
    };
    const objects = (prefixes: readonly string[] = []): string[] =>
      prefixes.map((prefix) => this.bucket.arnForObjects(`${prefix}*`));

    allowRecords(['dynamodb:GetItem', 'dynamodb:BatchGetItem', 'dynamodb:Query'], access.readRecords);
    allowRecords(['dynamodb:PutItem'], access.writeRecords);
    allowRecords(['dynamodb:DeleteItem'], access.deleteRecords);
    if (access.readDue) allow(['dynamodb:Query'], [`${this.table.tableArn}/index/${layout.dueIndex}`]);
    allow(['s3:GetObject'], objects(access.readObjects));
    allow(['s3:PutObject', 's3:AbortMultipartUpload'], objects(access.writeObjects));
    allow(['s3:DeleteObject'], objects(access.deleteObjects));
    // Without it, S3 answers "forbidden" for an object that is merely absent.
    allow(['s3:ListBucket'], [this.bucket.bucketArn]);
  }
}
