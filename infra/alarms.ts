import { Duration, RemovalPolicy, Stack, Token } from 'aws-cdk-lib';
import {
  Alarm,
  type AlarmProps,
  type CfnAlarm,
  ComparisonOperator,
  type IMetric,
  Metric,
  type MetricOptions,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct, type IDependable } from 'constructs';
import { metricsLayout, variables } from '../src/aws/layout.ts';
import { isEmailAddress } from '../src/core/base/email.ts';
import { acknowledge } from './acknowledge.ts';
import type { MillraceProps } from './props.ts';

/** The topic that tells the owners of trouble, and the means to raise alarms on it. */
export class Alarms extends Construct {
  readonly topic: Topic;
  /** Workers come and go all day, and that must page nobody. */
  readonly workerTopic: Topic;
  readonly environment: Record<string, string>;
  private readonly deployment: string;

  constructor(scope: Construct, id: string, { email, topicKey }: MillraceProps) {
    super(scope, id);
    const { stackName, account } = Stack.of(this);
    this.deployment = `${stackName}/${scope.node.id}-${scope.node.addr.slice(-6)}`;
    this.environment = { [variables.deployment]: this.deployment };

    // SNS encrypts its disks anyway. CloudWatch cannot publish to a topic under the key that AWS manages.
    const key = topicKey ? new Key(this, 'Key', { removalPolicy: RemovalPolicy.DESTROY }) : undefined;
    if (key)
      acknowledge(
        key,
        'KMS5',
        'The key guards a message only until it is delivered, and rotation raises its monthly price.',
      );
    this.topic = new Topic(this, 'Topic', { masterKey: key, enforceSSL: true });
    if (email !== undefined) {
      if (!Token.isUnresolved(email) && !isEmailAddress(email))
        throw new Error(`email must be one address, such as "oncall@example.com", and is "${email}".`);
      this.topic.addSubscription(new EmailSubscription(email));
    }
    this.workerTopic = new Topic(this, 'Workers', { masterKey: key, enforceSSL: true });
    const forAlarms = {
      principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
      conditions: { StringEquals: { 'aws:SourceAccount': account } },
    };
    key?.addToResourcePolicy(
      new PolicyStatement({
        ...forAlarms,
        actions: ['kms:Decrypt', 'kms:GenerateDataKey*'],
        resources: ['*'],
      }),
    );
    // A topic with a policy of its own loses the default one, which let alarms in.
    this.topic.addToResourcePolicy(
      new PolicyStatement({ ...forAlarms, actions: ['sns:Publish'], resources: [this.topic.topicArn] }),
    );
  }

  metric(metricName: string, options?: MetricOptions): Metric {
    const { namespace, dimension } = metricsLayout;
    const dimensionsMap = { [dimension]: this.deployment, ...options?.dimensionsMap };
    return new Metric({
      namespace,
      metricName,
      statistic: 'Sum',
      period: Duration.minutes(5),
      ...options,
      dimensionsMap,
    });
  }

  /** Fires when a count is above zero. */
  onAny(id: string, metric: IMetric, alarmDescription: string, source?: IDependable): void {
    const when = {
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      threshold: 0,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    };
    this.add(id, { metric, alarmDescription, ...when }, source);
  }

  /** Fires when a count has been zero, or missing, for two periods. */
  onSilence(id: string, metric: IMetric, alarmDescription: string, source: IDependable): void {
    const when = {
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      threshold: 1,
      evaluationPeriods: 2,
      treatMissingData: TreatMissingData.BREACHING,
    };
    this.add(id, { metric, alarmDescription, ...when }, source);
  }

  /**
   * A new alarm would judge the minutes before it existed. So one that watches the regular work of a `source` is
   * created after that, and judges nothing until the source has had its ten minutes.
   */
  private add(id: string, props: AlarmProps, source?: IDependable): void {
    const alarm = new Alarm(this, id, props);
    alarm.addAlarmAction(new SnsAction(this.topic));
    if (!source) return;
    alarm.node.addDependency(source);
    (alarm.node.defaultChild as CfnAlarm).warmUpConfiguration = {
      warmUpPeriodDurationInMinutes: 10,
      onlyStartEvaluatingAfterWarmUpPeriodEnds: true,
    };
  }
}
