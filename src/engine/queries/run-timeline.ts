/** When each task of a run queued, worked and waited. */
import { itemAt } from '../../core/base/item-at.ts';
import { findTask } from '../../core/graph/graph.ts';
import { endings, judge, type Ending } from '../../core/graph/rules.ts';
import { hasInputs, traitsOf, type DeadlineSpec, type TaskSpec } from '../../core/graph/spec.ts';
import { mappingOf } from '../../core/run/mapping.ts';
import { isMarked } from '../../core/run/phase.ts';
import { originOf, phaseAt, type Run } from '../../core/run/run.ts';
import { resolveDueTime } from '../../core/time/due-time.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { RunTimeline, TimelineTask } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { taskStateOf } from '../reads/task-state.ts';
import { loadGraph } from '../records/specs.ts';
import { readTasks } from '../records/tasks.ts';
import { staleCauses } from '../staleness/select-stale.ts';
import { pageWithin } from '../store/page.ts';
import { headOf } from './run-summary.ts';
import { trySpan } from './try-spans.ts';

const TASKS_READ = 2_000;

/** When a deadline falls for a run. */
export function deadlineAt(deadline: DeadlineSpec | undefined, { interval }: Run): string | undefined {
  return deadline && interval && isoOf(resolveDueTime(deadline.by, interval.end, interval.zone));
}

/** Parents first. */
export async function viewTimeline(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  cursor?: string,
): Promise<RunTimeline> {
  const graph = await loadGraph(reader.blobs, run.spec);
  const from = cursor === undefined ? 0 : findTask(graph, cursor);
  const specs = graph.spec.tasks.slice(from, from + TASKS_READ);
  const records = await readTasks(reader.table, run, specs);
  const causes = (await staleCauses(reader, dag, [run]))(run, graph);
  const tasks = specs.map((spec, at): TimelineTask => {
    const { id, after, shadow, deadline } = spec;
    const [index, record] = [from + at, itemAt(records, at)];
    const state = taskStateOf(run, index, record);
    const tries = record.tries.map((one) => trySpan(one, record.tries, { run, graph, index }));
    const startedAt = followedSince(run, spec, index);
    if (startedAt !== undefined) {
      const { id: request, origin } = originOf(run, index);
      const open = { number: (tries.at(-1)?.try ?? 0) + 1, fence: 0, request, origin, startedAt };
      tries.push({ ...trySpan(open, [open], { run, graph, index }), state });
    }
    return {
      id,
      after,
      afterAny: endingsThatSuffice(spec),
      hasInputs: hasInputs(spec) || undefined,
      state,
      marked: isMarked(phaseAt(run, index)) || undefined,
      stale: causes.get(index),
      shadow,
      deadline: deadlineAt(deadline, run),
      tries,
    };
  });
  const { items } = pageWithin(tasks, ({ id }) => id);
  const requests = [run.request, run.backfill?.request ?? []].flat();
  return {
    ...headOf(run, graph),
    createdAt: isoOf(run.createdAt),
    askedAt: Object.fromEntries(requests.map(({ id, at }) => [id, isoOf(at)])),
    deadline: deadlineAt(graph.spec.deadline, run),
    items,
    next: graph.spec.tasks[from + items.length]?.id,
  };
}

/** The scheduler follows a wait or a mapped task itself, and records its try only once that has ended. */
function followedSince(run: Run, spec: TaskSpec, task: number): number | undefined {
  const phase = phaseAt(run, task);
  if (phase === 'mapping') return mappingOf(run, spec.map)?.walk?.startedAt;
  if (phase !== 'watching' || traitsOf(spec).runsCode) return undefined;
  return run.active.find((one) => one.task === task)?.since;
}

function endingsThatSuffice({ rule }: TaskSpec): Ending[] | undefined {
  if (typeof rule !== 'string') return undefined;
  const some = endings.filter(
    (ending) => judge(rule, [0, 1], (parent) => (parent === 0 ? ending : 'unfinished')) === 'run',
  );
  return some.length > 0 ? some : undefined;
}
