/**
 * A rename with `renamedFrom` must change nothing but a name. So only the product is told of one: a plan lists the
 * `newIds` that it has given out, and the checkers go on knowing each task by its first id.
 */
const MARK = '-as-';

/** The record of an item has its position after the id, and keeps it. */
export const firstIdOf = (id) => (id?.includes(MARK) ? id.replace(/-as-[^#]*/, '') : id);

export const newIdOf = (id, unique) => `${id}${MARK}${unique}`;

export const withNewId = ({ newIds = [] }, id, unique) => ({ newIds: [newIdOf(id, unique), ...newIds] });

/** The new ids of a task that is gone change no graph, and two plans with one graph must be the same. */
export function withoutIdleIds({ newIds = [], ...plan }) {
  const used = newIds.filter((one) => plan.tasks.some(({ id }) => id === firstIdOf(one)));
  return used.length > 0 ? { ...plan, newIds: used } : plan;
}

export function withRenames(spec, { newIds = [] }) {
  const tasks = spec.tasks.map((task) => {
    const [id, ...renamedFrom] = [...newIds.filter((one) => firstIdOf(one) === task.id), task.id];
    return renamedFrom.length > 0 ? { ...task, id, renamedFrom } : task;
  });
  return { ...spec, tasks };
}
