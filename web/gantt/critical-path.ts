import type { TimelineTask } from '../api/types.ts';

/** The chain that set the run's length: from the task that ended last, back by way of the parent that ended last. */
export function criticalPath(tasks: readonly TimelineTask[]): Set<TimelineTask> {
  const endOf = ({ tries }: TimelineTask): string => tries.at(-1)?.endedAt ?? 'not yet';
  // Nothing waits for a shadow. One that has no try, such as a wait, holds its children up until its parents have ended.
  const ends: string[] = [];
  for (const task of tasks) {
    const ofParents = task.after.reduce(
      (last, parent) => ((ends[parent] ?? '') > last ? (ends[parent] ?? '') : last),
      '',
    );
    ends.push(task.tries.length > 0 && !task.shadow ? endOf(task) : ofParents);
  }
  const lastOf = (some: readonly number[]): TimelineTask | undefined =>
    tasks[some.reduce((last, at) => ((ends[at] ?? '') > (ends[last] ?? '') ? at : last), -1)];

  const path = new Set<TimelineTask>();
  for (let task = lastOf([...tasks.keys()]); task; task = lastOf(task.after)) {
    if (task.tries.length > 0 && !task.shadow) path.add(task);
  }
  return path;
}
