import type { SQSBatchResponse, SQSRecord } from 'aws-lambda';
import { logError } from '../report.ts';

/** Serves groups of messages side by side. A group that fails comes back whole, and the rest are deleted. */
export async function serveGroups(
  groups: Iterable<SQSRecord[]>,
  serve: (records: SQSRecord[]) => Promise<unknown>,
): Promise<SQSBatchResponse> {
  const failures = await Promise.all(
    Array.from(groups, async (records) => {
      try {
        await serve(records);
        return [];
      } catch (error) {
        logError(error);
        return records.map(({ messageId }) => ({ itemIdentifier: messageId }));
      }
    }),
  );
  return { batchItemFailures: failures.flat() };
}
