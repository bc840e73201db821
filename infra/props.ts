import type { Duration, Size } from 'aws-cdk-lib';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { ContainerImage } from 'aws-cdk-lib/aws-ecs';
import type { Architecture } from 'aws-cdk-lib/aws-lambda';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';

/** What a worker runs on. How many there are is in `millrace.config.ts`. */
export interface WorkerProps {
  /**
   * In Fargate's units, where 1024 is one vCPU.
   * @default 1024
   */
  readonly cpu?: number;
  /**
   * In MB, for all of a worker's slots together.
   * @default four times `cpu`
   */
  readonly memorySize?: number;
  /**
   * From 21 to 200 GiB.
   * @default 20 GiB
   */
  readonly ephemeralStorageSize?: Size;
  /**
   * It needs Node, bash and unzip. Start from `containers/Dockerfile`.
   * @default Node's official Debian image, which also has Python 3
   */
  readonly image?: ContainerImage;
  /**
   * Between the scaler's ticks, in whole minutes.
   * @default one minute
   */
  readonly scaleEvery?: Duration;
}

export interface MillraceProps {
  /**
   * The folder of DAG files. They are the project `default`.
   * @default none, so that all DAGs come from `millrace push`
   */
  readonly dags?: string;
  /**
   * The folders of other projects' DAG files. They are not deployed, and the stack gets the containers, grants and alarms that they need.
   * @default none
   */
  readonly otherDags?: readonly string[];
  /**
   * The project's folder. Its config is checked, and its files are deployed for tasks to read, except
   * hidden ones, tests, secrets, the local data root, and what git ignores. With no `dags`, only its config is read.
   * @default the folder that holds `dags`
   */
  readonly root?: string;
  /**
   * Further npm packages to install, for task code that names them only at run time.
   * @default only those that DAG files import, require or resolve by a literal name
   */
  readonly packages?: readonly string[];
  /**
   * Environment variables for task code. Put nothing secret here.
   * @default none
   */
  readonly environment?: Readonly<Record<string, string>>;
  /**
   * `ctx.secret('name')` reads the secret of Secrets Manager that has this prefix and that name.
   * @default 'millrace/<stack name>/'
   */
  readonly secretsPrefix?: string;
  /**
   * Task code runs in this VPC, whose subnets must be able to reach DynamoDB, S3, SQS and Secrets Manager.
   * @default none for Lambda, and for Fargate a VPC of public subnets that lets nothing in
   */
  readonly vpc?: IVpc;
  /** @default the VPC's private subnets */
  readonly vpcSubnets?: SubnetSelection;
  /** @default a new group, which lets nothing in */
  readonly securityGroups?: readonly ISecurityGroup[];
  /** @default Architecture.ARM_64 */
  readonly architecture?: Architecture;
  /**
   * The memory of the function that runs tasks, in MB.
   * @default 1024
   */
  readonly memorySize?: number;
  /**
   * The room for a task's temporary files. Releases get 6 GiB more, as far as Lambda's 10 GiB allow.
   * @default 512 MiB
   */
  readonly ephemeralStorageSize?: Size;
  /** @default one vCPU and 4 GB, on the stock image */
  readonly workers?: WorkerProps;
  /**
   * Live tasks at once on Lambda, from 2 to 1,000. A number that the account's quota cannot hold fails the deploy.
   * @default 100, or as many as fit the quota
   */
  readonly liveConcurrency?: number;
  /**
   * Backfill and shadow tasks at once on Lambda, from 2 to 1,000.
   * @default 100, or as many as fit the quota
   */
  readonly backfillConcurrency?: number;
  /**
   * An address that hears of every alarm, missed deadline and failed run. SNS asks it to confirm first.
   * @default none
   */
  readonly email?: string;
  /**
   * Also encrypts the topics' messages with a KMS key of the stack's own, for $1 a month.
   * @default false, which leaves them to the disk encryption of SNS
   */
  readonly topicKey?: boolean;
  /**
   * Whether people must give a code from an authenticator app when they sign in.
   * @default true
   */
  readonly mfa?: boolean;
  /**
   * How long a published file can be got back after it was overwritten, in whole days.
   * @default 30 days
   */
  readonly keepVersions?: Duration;
  /**
   * Adds a CloudWatch dashboard of Millrace's metrics, for $3 a month.
   * @default false
   */
  readonly dashboard?: boolean;
  /**
   * How long CloudWatch keeps the logs of Millrace's own functions. Tasks' logs are in the bucket.
   * @default RetentionDays.THREE_MONTHS
   */
  readonly logRetention?: RetentionDays;
}
