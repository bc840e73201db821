/** A task's tries in one run. */
import { normalId } from '../../core/base/ids.ts';
import { itemAt } from '../../core/base/item-at.ts';
import { signalOf } from '../../core/graph/spec.ts';
import { countItems } from '../../core/items/result.ts';
import { isMarked } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { reasonOf, type Remote, type Try } from '../../core/task/task-record.ts';
import type { TrySpan } from '../../replies/runs.ts';
import type { TaskHistory, TryView } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import { findTries, type OneTask } from '../reads/find-tries.ts';
import { labelOf } from '../reads/labels.ts';
import { itemReader } from '../reads/read-items.ts';
import { taskStateOf } from '../reads/task-state.ts';
import { viewJson } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { pageWithin } from '../store/page.ts';
import { viewItems } from './items.ts';
import { trySpan } from './try-spans.ts';

export async function viewTask(reader: Reader, run: Run, query: OneTask): Promise<TaskHistory> {
  const graph = await loadGraph(reader.blobs, run.spec);
  const { record, ...found } = await findTries(reader, run, graph, query);
  const { item } = query;
  const task = normalId(query.task);
  const index = graph.indexOf.get(task) ?? -1;
  const spec = graph.spec.tasks[index];
  const phases = index < 0 ? undefined : await itemReader(reader, run, graph)(index);
  const newestFirst = await Promise.all(
    record.tries.toReversed().map((one) => tryView(reader, one, trySpan(one, record.tries, found))),
  );
  const tries = pageWithin(newestFirst, (one) => String(one.try)).items.reverse();
  const history = {
    ...labelOf(run, graph),
    task,
    kind: spec?.kind ?? 'task',
    signal: spec && signalOf(spec),
    marked: isMarked(phaseAt(found.run, found.index)) || undefined,
    state: taskStateOf(found.run, found.index, record),
    tries,
    ...((await viewJson(reader.blobs, record.details)).value as
      Pick<TaskHistory, 'templates' | 'links'> | undefined),
  };
  if (!phases) return history;
  if (item === undefined) return { ...history, items: countItems(phases) };
  const { state, value } = itemAt(await viewItems(reader, run, graph, index, phases, [item]), 0);
  return { ...history, item, value, state };
}

async function tryView({ blobs }: Reader, one: Try, span: TrySpan): Promise<TryView> {
  const { release = null, code = release, outcome } = one;
  return {
    ...span,
    conf: one.conf ? ((await viewJson(blobs, one.conf)).value ?? null) : {},
    release,
    code,
    reason: span.timedOut ? 'It timed out.' : reasonOf(outcome) || null,
    remote: one.remote ? remoteView(one.remote) : null,
  };
}

function remoteView({ url, zone, type, workers, price, meanPrice, fallbacks }: Remote): TryView['remote'] {
  return { url, zone, type, workers, price, meanPrice, fallbacks };
}
