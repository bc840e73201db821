/** What a task's latest try has left: its output, and its values by name. */
import pMap from 'p-map';
import { taskAt, findTask, type Graph } from '../../core/graph/graph.ts';
import { mappingOf } from '../../core/run/mapping.ts';
import type { Phase } from '../../core/run/phase.ts';
import { phaseAt, refOf, type Run } from '../../core/run/run.ts';
import type { RunReader } from '../../engine/context/engine.ts';
import { findItems, type FoundItem } from '../../engine/reads/read-items.ts';
import { loadJson } from '../../engine/records/payloads.ts';
import { readTask } from '../../engine/records/tasks.ts';
import type { Queries } from './queries.ts';

const READ_AT_ONCE = 16;
/** In any other phase, what its record holds is from before it was cleared. */
const BY_LATEST_TRY: readonly Phase[] = [
  ...([
    'succeeded',
    'failed',
    'skippedItself',
    'retrying',
    'dispatched',
    'waiting',
    'checkDue',
    'watching',
  ] as const),
  ...(['markedSuccess', 'markedFailed', 'markedSkipped'] as const),
];

export async function readValues(
  reader: RunReader,
  run: Run,
  graph: Graph,
  task: number,
  { key, items }: Pick<Queries['values'][0], 'key' | 'items'>,
): Promise<string[]> {
  const { id, map } = taskAt(graph, task);
  const valuesOf = (found: readonly FoundItem[]): Promise<string[]> =>
    pMap(found, (one) => valueOf(reader, one, key), { concurrency: READ_AT_ONCE }).then((all) => all.flat());
  if (map === undefined) return typeof items === 'number' ? [] : valuesOf([{ run, graph, id }]);
  const total = mappingOf(run, map)?.list?.total ?? 0;
  if (items === 'none' || total === 0 || (items !== 'all' && items >= total)) return [];
  if (items === 'all' && key === undefined && phaseAt(run, task) === 'succeeded')
    return (await valuesOf([{ run, graph, id }])).flatMap(entriesOf).filter((entry) => entry !== 'null');
  return valuesOf(
    await findItems(reader, run, graph, task, items === 'all' ? [...Array(total).keys()] : [items]),
  );
}

async function valueOf(
  { table, blobs }: RunReader,
  { run, graph, id }: FoundItem,
  key?: string,
): Promise<string[]> {
  if (!BY_LATEST_TRY.includes(phaseAt(run, findTask(graph, id)))) return [];
  const record = await readTask(table, { ...refOf(run), task: id });
  const hasSucceeded = record.tries.at(-1)?.outcome?.kind === 'succeeded';
  const payload = key === undefined ? (hasSucceeded ? record.output : undefined) : record.values;
  const json = await loadJson(blobs, payload);
  if (json === undefined || key === undefined) return json === undefined ? [] : [json];
  return (JSON.parse(json) as [string, string][]).flatMap(([name, value]) => (name === key ? value : []));
}

/** The entries of a JSON list, each as it was written. Parsing would turn `1.0` into `1`, and round a long number. */
function entriesOf(list: string): string[] {
  const entries: string[] = [];
  let [depth, from] = [0, 1];
  for (const { 0: token, index } of list.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},]/g)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    if (depth > 1 || (depth === 1 && token !== ',') || index === from) continue;
    entries.push(list.slice(from, index));
    from = index + 1;
  }
  return entries;
}
