import { Duration } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import { metricsLayout, variables, WORKER_QUEUES } from '../src/aws/layout.ts';
import { sweepAccess } from './access.ts';
import { engineFunction, type Shared } from './engine-function.ts';
import { SCHEDULER_TIMEOUT } from './queues.ts';

/** The function that decides, called by a tick each minute and by nudges in between. */
export class Scheduler extends Construct {
  readonly function: lambda.Function;

  constructor(scope: Construct, id: string, shared: Shared, consoleUrl: string, maxConcurrency: number) {
    super(scope, id);
    const { queues, alarms } = shared;
    // The next tick does all that a failed or stale one would have done.
    const neverRepeat = { retryAttempts: 0, maxEventAge: Duration.minutes(1) };
    this.function = engineFunction(this, shared, {
      program: 'scheduler',
      sendsTo: [
        'nudgeQueue',
        'timerQueue',
        'callbackQueue',
        'liveQueue',
        'backgroundQueue',
        ...WORKER_QUEUES,
        'scalerQueue',
      ],
      timeout: SCHEDULER_TIMEOUT,
      memorySize: 1024,
      environment: {
        [variables.topic]: alarms.topic.topicArn,
        [variables.workerTopic]: alarms.workerTopic.topicArn,
        [variables.consoleUrl]: consoleUrl,
      },
      ...neverRepeat,
    });
    if (shared.packages.settings.retention !== undefined) shared.storage.grant(this.function, sweepAccess);
    for (const topic of [alarms.topic, alarms.workerTopic]) topic.grantPublish(this.function);
    for (const queue of [queues.named.nudgeQueue, queues.named.timerQueue]) {
      this.function.addEventSource(
        new SqsEventSource(queue, { batchSize: 10, reportBatchItemFailures: true, maxConcurrency }),
      );
    }
    const rule = new Rule(this, 'Tick', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(this.function, neverRepeat)],
    });
    alarms.onSilence(
      'SchedulerSilent',
      alarms.metric(metricsLayout.ticks),
      "Millrace's scheduler has finished no tick for ten minutes.",
      rule,
    );
  }
}
