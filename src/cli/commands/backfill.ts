import type { BackfillOptions } from '../../engine/queries/backfill-plan.ts';
import type { Invocation } from '../invocation.ts';
import { previewAndRun, type StartOptions } from '../preview-and-run.ts';
import { readJsonOption } from '../read-json.ts';

interface Options extends Omit<BackfillOptions, 'conf'>, StartOptions {
  conf?: string;
}

export async function backfill(invocation: Invocation, options: Options, dag: string): Promise<number> {
  const { from, to, tasks, ignoreDependencies, downstream, rerun, existing, maxRuns, workers } = options;
  const request = {
    dag,
    from,
    to,
    tasks,
    ignoreDependencies,
    downstream,
    rerun,
    existing,
    maxRuns,
    workers,
    note: options.note,
    conf: readJsonOption('--conf', options.conf),
  };
  return previewAndRun(invocation, options, {
    preview: (operations) => operations.previewBackfill(request),
    confirm: (operations, token) => operations.confirmBackfill({ ...request, token }),
  });
}
