import { backgroundShare } from '../background-share.ts';
import { taskAt } from '../graph.ts';
import type { Timing } from '../timing.ts';
import { type Draft, tasksIn } from './draft.ts';
import { codeOf } from './phase.ts';
import { hasEnded } from './run.ts';

/** Dispatches the ready tasks that have room: production before shadows, and then by priority. */
export function dispatchReady(draft: Draft, heldByPast: ReadonlySet<number>, timing: Timing): number[] {
  const { graph, run } = draft;
  if (run.state === 'queued') return [];
  const { maxActiveTasks } = graph.spec;
  // A try that is being stopped keeps its room until it has let go.
  const stopping = new Set(run.revocations.map(({ task }) => task));
  const active = [...tasksIn(draft, 'dispatched'), ...stopping];
  let room = maxActiveTasks - active.length;
  let shadowRoom =
    (hasEnded(run) ? maxActiveTasks : backgroundShare(maxActiveTasks)) -
    active.filter((task) => taskAt(graph, task).shadow).length;

  const dispatched: number[] = [];
  for (const task of readyInOrder(draft)) {
    if (room <= 0) break;
    const { shadow } = taskAt(graph, task);
    if (heldByPast.has(task) || stopping.has(task) || (shadow && shadowRoom-- <= 0)) continue;
    room--;
    draft.phases[task] = codeOf('dispatched');
    const at = draft.now + timing.look.first;
    draft.flights.set(task, {
      ...draft.flights.get(task),
      task,
      fence: draft.version,
      at,
      resends: undefined,
    });
    dispatched.push(task);
  }
  return dispatched;
}

function readyInOrder(draft: Draft): Iterable<number> {
  const { graph } = draft;
  const ready = tasksIn(draft, 'ready');
  if (!graph.prioritized && graph.shadows.length === 0) return ready;
  return [...ready].sort((one, other) => {
    const [a, b] = [taskAt(graph, one), taskAt(graph, other)];
    return Number(a.shadow ?? false) - Number(b.shadow ?? false) || b.priority - a.priority;
  });
}
