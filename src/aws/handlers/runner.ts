import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import type { Engine } from '../../engine/context/engine.ts';
import type { Workload } from '../../engine/store/workloads.ts';
import { handlersOf } from '../../runner/handlers.ts';
import { handleWorkload } from '../../runner/workload-handler.ts';
import { awsRunner } from '../aws-runner.ts';
import { serveGroups } from './sqs-batch.ts';

export function runnerHandler(engine: Engine): (event: SQSEvent) => Promise<SQSBatchResponse> {
  const handlers = handlersOf(engine, awsRunner(engine));
  return (event) =>
    serveGroups(
      event.Records.map((record) => [record]),
      async (records) => {
        for (const { body } of records) await handleWorkload(handlers, JSON.parse(body) as Workload);
      },
    );
}
