import { Dashboard, GraphWidget, type IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { metricsLayout as names } from '../src/aws/layout.ts';
import type { Alarms } from './alarms.ts';
import type { Queues } from './queues.ts';

export function addDashboard(scope: Construct, alarms: Alarms, queues: Queues): void {
  const graph = (title: string, ...left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: 8 });
  const most = { statistic: 'Maximum' };
  const depths = Object.entries(queues.named).map(([label, queue]) =>
    queue.metricApproximateNumberOfMessagesVisible({ label }),
  );
  new Dashboard(scope, 'Dashboard', {
    widgets: [
      [
        graph('Missed deadlines', alarms.metric(names.deadlinesMissed)),
        graph('Runs', alarms.metric(names.runsSucceeded), alarms.metric(names.runsFailed)),
        graph('Ticks', alarms.metric(names.ticks)),
      ],
      [
        graph('Scheduling lag', alarms.metric(names.schedulingLag, most)),
        graph('Queue depth', ...depths),
        graph('Workers', alarms.metric(names.workers, most)),
      ],
    ],
  });
}
