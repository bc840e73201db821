/** What our functions write to CloudWatch Logs. Each is one line of JSON, with nothing around it. */
import { inspect } from 'node:util';
import { dagDimensionOf, metricsLayout, setting } from './layout.ts';

function writeLine(event: object): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

export function logError(error: unknown): void {
  writeLine({ level: 'ERROR', message: inspect(error) });
}

/** With `dag`, it is counted for that DAG as well as for the deployment. */
export function emitCount(name: string, count: number, dag?: string): void {
  emit(name, count, 'Count', dag);
}

export function emitDuration(name: string, milliseconds: number): void {
  emit(name, milliseconds, 'Milliseconds');
}

/** The embedded metric format: CloudWatch makes a metric of the line, with no call and no permission. */
function emit(name: string, value: number, unit: string, dag?: string): void {
  const { namespace, dimension, dagDimension } = metricsLayout;
  const metrics = {
    Namespace: namespace,
    // CloudWatch sums nothing across dimensions, so the total is a set of its own.
    Dimensions: dag === undefined ? [[dimension]] : [[dimension], [dimension, dagDimension]],
    Metrics: [{ Name: name, Unit: unit }],
  };
  writeLine({
    _aws: { Timestamp: Date.now(), CloudWatchMetrics: [metrics] },
    [dimension]: setting('deployment'),
    [dagDimension]: dag && dagDimensionOf(dag),
    [name]: value,
  });
}
