import { Duration } from 'aws-cdk-lib';
import { dagDimensionOf, metricsLayout } from '../src/aws/layout.ts';
import type { Alarms } from './alarms.ts';

/** An alarm is silent on a second miss, so these are only a backstop: the scheduler publishes each miss itself. */
export function addDeadlineAlarms(alarms: Alarms, dags: readonly string[]): void {
  const options = { period: Duration.minutes(1) };
  const more = 'The topic has a message for each miss, with its reason, and so has "millrace events".';
  alarms.onAny(
    'DeadlineMissed',
    alarms.metric(metricsLayout.deadlinesMissed, options),
    `A deadline was missed. ${more}`,
  );
  for (const dag of dags) {
    const dimensionsMap = { [metricsLayout.dagDimension]: dagDimensionOf(dag) };
    alarms.onAny(
      `DeadlineMissed-${dag}`,
      alarms.metric(metricsLayout.deadlinesMissed, { ...options, dimensionsMap }),
      `${dag} missed a deadline. ${more}`,
    );
  }
}
