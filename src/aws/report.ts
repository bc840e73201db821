/** What our functions write to CloudWatch Logs. Each is one line of JSON, with nothing around it. */
import { inspect } from 'node:util';
import { metricsLayout, setting } from './layout.ts';

function writeLine(event: object): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

export function logError(error: unknown): void {
  writeLine({ level: 'ERROR', message: inspect(error) });
}

/** The embedded metric format: CloudWatch makes a metric of the line, with no call and no permission. */
export function emitCount(name: string, count: number): void {
  const { namespace, dimension } = metricsLayout;
  const metrics = {
    Namespace: namespace,
    Dimensions: [[dimension]],
    Metrics: [{ Name: name, Unit: 'Count' }],
  };
  writeLine({
    _aws: { Timestamp: Date.now(), CloudWatchMetrics: [metrics] },
    [dimension]: setting('deployment'),
    [name]: count,
  });
}
