const asEnded = (task, phase, state) => ({ ...task, phase, state, activeTask: undefined });

/**
 * A request first takes in the results that a run's tasks have recorded, and may then hide them. No model says what
 * they lead to here, so these are the extremes: nothing, failure, and a success after which the rules skip the rest.
 */
export function waysBeforeRequest(records, run) {
  const hasResult = ({ id, activeTask }) =>
    activeTask &&
    records
      .task({ dag: run.dag, run: run.id, task: id })
      .tries.some(({ fence, outcome }) => fence === activeTask.fence && outcome);
  // A setup that turns out to have been stopped before it began also leaves its teardown nothing to do.
  if (!run.tasks.some(hasResult) && run.stopping.length === 0) return [{ ...run }];
  const way = (ofResult, ofOthers) => ({
    ...run,
    tasks: run.tasks.map((task) => {
      if (hasResult(task)) return asEnded(task, ...ofResult);
      return task.state === 'pending' ? asEnded(task, ...ofOthers) : task;
    }),
  });
  return [
    { ...run },
    way(['failed', 'failed'], ['upstreamFailed', 'upstream_failed']),
    way(['failed', 'failed'], ['pending', 'pending']),
    way(['succeeded', 'success'], ['skippedByRule', 'skipped']),
  ];
}
