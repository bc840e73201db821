import type { RefreshOptions } from '../../engine/queries/refresh-preview.ts';
import type { Invocation } from '../invocation.ts';
import { previewAndRun, type StartOptions } from '../preview-and-run.ts';

export function refresh(
  invocation: Invocation,
  options: RefreshOptions & StartOptions,
  dag: string | undefined,
): Promise<number> {
  const { from, to, maxRuns, workers, note } = options;
  const request = { dag, from, to, maxRuns, workers, note };
  return previewAndRun(invocation, options, {
    preview: (operations) => operations.previewRefresh(request),
    confirm: (operations, token) => operations.confirmRefresh({ ...request, token }),
  });
}
