/** What a backfilled task waits for, sharing no code with the engine. `letterOf` tells how a task stands to the visit. */
export function rewiredFor(tasks, { alone }, letterOf, stateOf) {
  const isIgnored = (id) => letterOf(id) === '.' && (alone || stateOf(id) === 'none');
  const standIns = (ids) =>
    ids.flatMap((id) => (isIgnored(id) ? standIns(tasks.find((one) => one.id === id).after) : id));
  return (task) => {
    const looksThrough = letterOf(task.id) === 'b' || (task.shadow && !alone && letterOf(task.id) === '.');
    if (!looksThrough || !task.after.some(isIgnored)) return task;
    const rule = typeof task.rule === 'string' ? task.rule : 'none_failed';
    return { ...task, rule, after: [...new Set(standIns(task.after))] };
  };
}
