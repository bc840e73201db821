import type { IRule } from 'aws-cdk-lib/aws-events';
import { CfnOutput } from 'aws-cdk-lib';
import type { Metric, MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { IUserPool } from 'aws-cdk-lib/aws-cognito';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Connections } from 'aws-cdk-lib/aws-ec2';
import type { Grant, IGrantable, IPrincipal } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { DATA_PREFIX, metricsLayout } from '../src/aws/layout.ts';
import { projectName } from '../src/core/releases/release.ts';
import { Alarms } from './alarms.ts';
import { Api } from './api.ts';
import { Backfills } from './backfills.ts';
import { allowChecks } from './checks.ts';
import { Cluster } from './cluster.ts';
import { addDashboard } from './dashboard.ts';
import { addDeadlineAlarms } from './deadline-alarms.ts';
import { Deployer } from './deployer.ts';
import type { Shared } from './engine-function.ts';
import { withPackages } from './packaging/with-packages.ts';
import type { MillraceProps } from './props.ts';
import { Queues } from './queues.ts';
import { Runner } from './runner.ts';
import { Scaler } from './scaler.ts';
import { Scheduler } from './scheduler.ts';
import { Spot } from './spot.ts';
import { Storage } from './storage.ts';
import { addTouchRule, type TouchOnProps } from './touch-rule.ts';
import { Workers } from './workers.ts';

/** A project's DAGs on AWS, with no standing server. A grant to it reaches task code, and nothing else. */
export class Millrace extends Construct implements IGrantable {
  readonly grantPrincipal: IPrincipal;
  /** For `millrace --url`. */
  readonly url: string;
  /** Hears of every alarm. */
  readonly topic: ITopic;
  /** Hears of each worker that is added or removed. */
  readonly workerTopic: ITopic;
  readonly table: ITable;
  /** `ctx.publish` writes under `data/` in it. */
  readonly bucket: IBucket;
  readonly userPool: IUserPool;
  /** The network of task code, as in `database.connections.allowDefaultPortFrom(millrace)`. Needs `vpc`. */
  readonly connections: Connections;
  private readonly alarms: Alarms;
  private readonly queues: Queues;
  private readonly runner: Runner;
  private readonly api: Api;

  constructor(scope: Construct, id: string, props: MillraceProps = {}) {
    super(scope, id);
    const storage = new Storage(this, 'Storage', props.keepVersions);
    const alarms = (this.alarms = new Alarms(this, 'Alarms', props));
    const queues = (this.queues = new Queues(this, 'Queues', alarms));
    const cluster = new Cluster(this, 'Cluster', props);
    this.connections = new Connections({ securityGroups: cluster.network.securityGroups });
    [this.runner, this.api] = withPackages(props, (packages) => {
      const shared: Shared = { props, packages, storage, queues, alarms, cluster };
      const spot = new Spot(this, 'Spot', shared);
      const runner = new Runner(this, 'Runner', shared, spot);
      const deployer = new Deployer(this, 'Deployer', shared);
      const concurrency = deployer.shareQuota(runner.function);
      runner.serve(queues, concurrency);
      const api = new Api(this, 'Api', shared, concurrency.backfill);
      const url = api.httpApi.apiEndpoint;
      const scheduler = new Scheduler(this, 'Scheduler', shared, url, concurrency.scheduler);
      for (const [name, value] of Object.entries(spot.grantAsk(api.function)))
        api.function.addEnvironment(name, value);
      const backfills = new Backfills(this, 'Backfills', shared, url);
      backfills.superviseFrom(scheduler.function);
      addDeadlineAlarms(alarms, packages.alarmedDags);
      const workers = new Workers(this, 'Workers', shared, runner);
      const scaler = new Scaler(this, 'Scaler', shared, workers, url);
      allowChecks(api.function, shared, {
        concurrency,
        workerCpu: workers.cpu,
        scaleEvery: scaler.every.toMilliseconds(),
        functions: {
          runner: runner.function.functionName,
          scheduler: scheduler.function.functionName,
          scaler: scaler.function.functionName,
        },
      });
      deployer.orderSteps(
        this.node.children.filter((part) => part !== deployer),
        [runner.function, scheduler.function, scaler.function, api.function],
        [runner.role, backfills.driverRole],
      );
      return [runner, api] as const;
    });

    if (props.dashboard) addDashboard(this, alarms, queues);

    const { signIn, httpApi } = this.api;
    this.grantPrincipal = this.runner.function.grantPrincipal;
    this.url = httpApi.apiEndpoint;
    this.topic = alarms.topic;
    this.workerTopic = alarms.workerTopic;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.userPool = signIn.userPool;
    const outputs = {
      Url: this.url,
      DataRoot: storage.bucket.s3UrlForObject(DATA_PREFIX),
      SecretsPrefix: this.runner.secretsPrefix,
      TopicArn: this.topic.topicArn,
      WorkerEventsArn: this.workerTopic.topicArn,
      UserPoolId: signIn.userPool.userPoolId,
      UserPoolClientId: signIn.client.userPoolClientId,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(this, name, { value });
  }

  /** Lets an IAM principal read through the API. */
  grantView(grantee: IGrantable): Grant {
    return this.api.grant(grantee, ['GET']);
  }

  /** Lets an IAM principal read and act through the API. */
  grantOperate(grantee: IGrantable): Grant {
    return this.api.grant(grantee, ['GET', 'POST']);
  }

  /** Lets an IAM principal read through the API, and push and roll back one project or any. Its code then runs as the task role. */
  grantPush(grantee: IGrantable, project?: string): Grant {
    return this.api.grantPush(grantee, project === undefined ? '*' : projectName(project));
  }

  /** Touches an external dataset whenever an object in a bucket is written or deleted, for the date in its key. */
  touchOn(bucket: IBucket, props: TouchOnProps): IRule {
    return addTouchRule(this, this.queues.named.timerQueue, bucket, props);
  }

  /** One of Millrace's own metrics for this deployment, summed over five minutes. */
  metric(name: string, options?: MetricOptions): Metric {
    return this.alarms.metric(name, options);
  }

  /** Ticks that the scheduler has finished: about one a minute. */
  metricTicks(options?: MetricOptions): Metric {
    return this.metric(metricsLayout.ticks, options);
  }

  /** Deadlines that were missed, in any DAG. */
  metricDeadlinesMissed(options?: MetricOptions): Metric {
    return this.metric(metricsLayout.deadlinesMissed, options);
  }

  /** The size of the worker pool. It has no value while the pool is empty. */
  metricWorkers(options?: MetricOptions): Metric {
    return this.metric(metricsLayout.workers, { statistic: 'Maximum', ...options });
  }

  /** Live tasks that wait for a runner. */
  metricQueuedTasks(options?: MetricOptions): Metric {
    return this.queues.named.liveQueue.metricApproximateNumberOfMessagesVisible(options);
  }

  /** Calls of the runner that the account's Lambda quota turned away. */
  metricThrottles(options?: MetricOptions): Metric {
    return this.runner.function.metricThrottles(options);
  }
}
