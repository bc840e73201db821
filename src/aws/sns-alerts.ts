import { PublishCommand, type SNSClient } from '@aws-sdk/client-sns';
import type { Alerts } from '../engine/ports/alerts.ts';
import { metricsLayout } from './layout.ts';
import { emitCount } from './report.ts';

/** SNS refuses a subject of 100 characters, or one with a line break or a letter outside ASCII. */
function subjectOf(words: readonly (string | null)[]): string {
  return words
    .filter(Boolean)
    .join(' ')
    .replace(/[^ -~]/gu, '?')
    .slice(0, 99);
}

/** A message is the event as JSON. Its attribute `type` lets a subscription filter. */
export function snsAlerts(client: SNSClient, topicOf: (type: string) => string): Alerts {
  return {
    async publish(event) {
      const { type, dag, task } = event;
      // It comes first, so that the alarm fires even while SNS refuses the message.
      if (type === 'deadline.missed') emitCount(metricsLayout.deadlinesMissed, 1, dag ?? undefined);
      const message = {
        TopicArn: topicOf(type),
        Subject: subjectOf(['Millrace:', type, dag, task]),
        Message: JSON.stringify(event, undefined, 2),
        MessageAttributes: { type: { DataType: 'String', StringValue: type } },
      };
      await client.send(new PublishCommand(message));
    },
  };
}
