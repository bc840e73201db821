/** What is wrong with the waits and the triggers that name other DAGs. */
import { clip, suggest } from '../../core/base/words.ts';
import { idsOfTask } from '../../core/graph/renames.ts';
import type { AwaitedDag, DagSpec } from '../../core/graph/spec.ts';
import { coverageMistake } from '../../dag/checks/coverage-mistakes.ts';
import { triggerCycles } from '../../dag/checks/trigger-cycles.ts';
import { waitCycles, type TaskInDag } from '../../dag/checks/wait-cycles.ts';
import type { Mistake } from '../inspect/inspection.ts';

type Dags = ReadonlyMap<string, DagSpec>;
export type WaitMistake = Mistake & { dag: string };

/** `isElsewhere` tells of a DAG that exists, but is not among these. */
export function strayWaits(dags: Dags, isElsewhere: (dag: string) => boolean): WaitMistake[] {
  function absenceOf(dag: string): string | undefined {
    if (dags.has(dag) || isElsewhere(dag)) return undefined;
    return `dag: There is no DAG "${dag}". ${suggest(dag, [...dags.keys()])}`;
  }

  function faultOf(own: DagSpec, awaited: AwaitedDag): string | undefined {
    const { dag, task, offset = 0 } = awaited;
    const other = dags.get(dag);
    if (dag === own.id && offset >= 0)
      return `dag: A DAG cannot wait for itself. Use "after", "dependsOnPast", or an offset into the past, such as '-1d'.`;
    if (!other) return absenceOf(dag);
    if (!other.schedule && !other.once)
      return `dag: ${dag} has no schedule, so it has no intervals to wait for. Use a signal.`;
    const ids = other.tasks.map(({ id }) => id);
    return task === undefined || other.tasks.flatMap(idsOfTask).includes(task)
      ? coverageMistake(own, awaited, other)
      : `task: ${dag} has no task "${task}". ${suggest(task, ids)}`;
  }

  return [...dags.values()].flatMap((own) =>
    own.tasks.flatMap(({ id: task, awaits, triggers }) => {
      const message = triggers ? absenceOf(triggers.dag) : awaits && 'dag' in awaits && faultOf(own, awaits);
      return message ? { dag: own.id, task, message } : [];
    }),
  );
}

/** The cycles of triggers, and those of waits. */
export function deadlocks(dags: Dags): WaitMistake[] {
  const endless = mistakesOf(
    triggerCycles(dags),
    (cycle) =>
      `These triggers and datasets would start each other's DAGs in a cycle, without end: ${cycle}. Take one out.`,
  );
  const others = new Map([...dags].filter(([id]) => !endless.some(({ dag }) => dag === id)));
  const stuck = mistakesOf(
    waitCycles(others),
    (cycle) =>
      `The DAGs wait for each other in a cycle, so these waits and reads can never be met: ${cycle}. Take one out, give it an offset into the past, or give a wait a "task" that does not come after the next.`,
  );
  return [...endless, ...stuck];
}

/** One mistake for each task in a cycle, so that each DAG in it has its own. */
function mistakesOf(cycles: TaskInDag[][], describe: (cycle: string) => string): WaitMistake[] {
  return cycles.flatMap((tasks) => {
    const names = tasks.map(({ dag, task }) => `${dag.id}/${task.id}`);
    const message = describe(clip([...names, names[0]].join(' → '), 2000));
    return tasks.map(({ dag, task }) => ({ dag: dag.id, task: task.id, message }));
  });
}
