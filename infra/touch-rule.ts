import { EventField, Match, Rule, RuleTargetInput } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { ObjectEvent } from '../src/aws/object-events.ts';
import { datasetNameMistake, normalId } from '../src/core/base/ids.ts';
import { hashOf } from '../src/engine/store/format.ts';

export interface TouchOnProps {
  /** The external dataset. */
  readonly dataset: string;
  /**
   * Only objects whose keys begin so.
   * @default - every object
   */
  readonly prefix?: string;
}

/**
 * The events go by a queue of the scheduler's, so one that fails is tried again, and in the end raises the alarm of
 * dead letters. It must not be a FIFO queue, to which EventBridge can send only if it drops messages that are alike.
 */
export function addTouchRule(
  scope: Construct,
  queue: IQueue,
  bucket: IBucket,
  { dataset, prefix = '' }: TouchOnProps,
): Rule {
  const touches = normalId(dataset);
  const mistake = datasetNameMistake(touches);
  if (mistake) throw new Error(`touchOn: ${mistake}`);
  bucket.enableEventBridgeNotification();
  const message: Record<keyof ObjectEvent, string> = {
    touches,
    prefix,
    object: EventField.fromPath('$.detail.object'),
    time: EventField.time,
  };
  return new Rule(scope, `Touch${hashOf([bucket.node.path, touches, prefix].join('#')).slice(0, 8)}`, {
    eventPattern: {
      source: ['aws.s3'],
      detailType: ['Object Created', 'Object Deleted'],
      detail: {
        bucket: { name: [bucket.bucketName] },
        ...(prefix && { object: { key: Match.prefix(prefix) } }),
        // A lifecycle rule that removes old files restates nothing.
        reason: Match.anythingBut('Lifecycle Expiration'),
      },
    },
    targets: [new SqsQueue(queue, { message: RuleTargetInput.fromObject(message) })],
  });
}
