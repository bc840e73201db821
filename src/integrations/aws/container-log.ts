import { CONTAINER_NAME, LOG_PREFIX } from './container-spec.ts';
import { withClient } from './with-client.ts';

/** A page holds up to a megabyte, and a check has a minute. */
const PAGES = 10;

/** Prints a container's new lines, which puts them in the try's log. */
export async function copyContainerLog(
  logGroupName: string,
  taskArn: string,
  from: string | undefined,
  abortSignal: AbortSignal,
): Promise<{ logToken?: string; more?: boolean }> {
  const { CloudWatchLogsClient, GetLogEventsCommand, ResourceNotFoundException } =
    await import('@aws-sdk/client-cloudwatch-logs');
  const logStreamName = `${LOG_PREFIX}/${CONTAINER_NAME}/${taskArn.split('/').at(-1) ?? ''}`;
  const lines: string[] = [];
  const read = await withClient(new CloudWatchLogsClient(), async (logs) => {
    let logToken = from;
    for (let page = 0; page < PAGES; page++) {
      const command = new GetLogEventsCommand({
        logGroupName,
        logStreamName,
        startFromHead: true,
        nextToken: logToken,
      });
      const { events = [], nextForwardToken } = await logs.send(command, { abortSignal });
      for (const { message = '' } of events) lines.push(message);
      // A page may be empty in the middle. The end is where the same token comes back.
      if (nextForwardToken === logToken) return { logToken };
      logToken = nextForwardToken;
    }
    return { logToken, more: true };
  }).catch((error: unknown) => {
    // A container that has not started has no stream.
    if (error instanceof ResourceNotFoundException) return { logToken: from };
    throw error;
  });
  if (lines.length > 0) console.log('%s', lines.join('\n'));
  return read;
}
