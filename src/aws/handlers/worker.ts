import type { Engine } from '../../engine/context/engine.ts';
import { runWorker } from '../../runner/hosting/worker.ts';
import { awsRunner } from '../aws-runner.ts';
import { setting } from '../layout.ts';
import { logError } from '../report.ts';
import { workerQueues } from '../worker-queues.ts';

/** Runs workloads until the worker leaves. */
export function serveAsWorker(engine: Engine): Promise<void> {
  const interruption = new AbortController();
  process.on('SIGTERM', () => interruption.abort());
  return runWorker(engine, {
    id: setting('worker'),
    runner: awsRunner(engine),
    queue: { ...workerQueues(interruption.signal), ...engine.work },
    interrupted: interruption.signal,
    onError: logError,
  });
}
