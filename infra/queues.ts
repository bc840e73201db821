import { Duration } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { variables } from '../src/aws/layout.ts';
import type { Alarms } from './alarms.ts';

export const SCHEDULER_TIMEOUT = Duration.seconds(60);
/** Below `patience.launch`, so that two scalers never launch one worker at once. */
export const SCALER_TIMEOUT = Duration.seconds(60);
export const RUNNER_TIMEOUT = Duration.minutes(15);

/** A throttled function counts as a receive, so a message gets many before it is called dead. */
const RECEIVES = 10;

/** Otherwise a FIFO queue takes 300 sends a second in all, and every task that ends makes one. */
const HIGH_THROUGHPUT = {
  deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
  fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
};

export type QueueName = Extract<keyof typeof variables, `${string}Queue`>;

/**
 * Every message is a hint that a tick would repeat. So a message stays hidden only a little longer
 * than its function may run, and not for the six times that AWS advises: a failed nudge holds up its run.
 */
export class Queues extends Construct {
  readonly named: Record<QueueName, Queue>;
  readonly deadLetters: Queue[] = [];

  constructor(scope: Construct, id: string, alarms: Alarms) {
    super(scope, id);
    const common = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };
    const deadLetters = (name: string, fifo?: true): Queue => {
      const dead = new Queue(this, name, { ...common, fifo, retentionPeriod: Duration.days(14) });
      this.deadLetters.push(dead);
      alarms.onAny(
        name,
        dead.metricApproximateNumberOfMessagesVisible(),
        "Millrace could not serve some messages. Ticks repeat their work. Read the functions' logs, then purge them.",
      );
      return dead;
    };
    // Each alarm is billed by the month, so queues share one. That of a FIFO queue must be FIFO too.
    const [ofNudges, ofOthers] = [deadLetters('NudgesDeadLetters', true), deadLetters('DeadLetters')];
    const queue = (name: string, timeout: Duration, fifo?: true): Queue => {
      const visibilityTimeout = timeout.plus(Duration.seconds(30));
      return new Queue(this, name, {
        ...common,
        fifo,
        ...(fifo && HIGH_THROUGHPUT),
        visibilityTimeout,
        deadLetterQueue: { queue: fifo ? ofNudges : ofOthers, maxReceiveCount: RECEIVES },
      });
    };
    this.named = {
      nudgeQueue: queue('Nudges', SCHEDULER_TIMEOUT, true),
      timerQueue: queue('Timers', SCHEDULER_TIMEOUT),
      callbackQueue: queue('Callbacks', RUNNER_TIMEOUT),
      liveQueue: queue('Live', RUNNER_TIMEOUT),
      backgroundQueue: queue('Background', RUNNER_TIMEOUT),
      // A worker deletes a message as soon as it has read it.
      workerCallbackQueue: queue('WorkersTier0', Duration.seconds(0)),
      workerLiveQueue: queue('WorkersTier1', Duration.seconds(0)),
      workerBackgroundQueue: queue('WorkersTier2', Duration.seconds(0)),
      scalerQueue: queue('Scaling', SCALER_TIMEOUT),
    };
  }

  /** Lets a function send to some queues. Returns the variables that lead it to them. */
  grantSend(grantee: IGrantable, ...names: QueueName[]): Record<string, string> {
    return this.grant(grantee, ['sqs:SendMessage'], names);
  }

  grant(
    { grantPrincipal }: IGrantable,
    actions: string[],
    names: readonly QueueName[],
  ): Record<string, string> {
    const resources = names.map((name) => this.named[name].queueArn);
    if (resources.length > 0)
      grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources }));
    return Object.fromEntries(names.map((name) => [variables[name], this.named[name].queueUrl]));
  }
}
