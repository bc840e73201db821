/** Faults that the checkers of items must notice. See `../planted.js`. */
const withMaps = (changed) => ({
  plan: (plan) => ({
    ...plan,
    maps: Object.fromEntries(Object.entries(plan.maps).map(([id, map]) => [id, { ...map, ...changed }])),
  }),
});
const asking = (what, changed) => ({
  request: (name, request) => (name === what ? { ...request, ...changed(request) } : request),
});
const nextItem = ({ item }) => item !== undefined && { item: item ^ 1 };

/** Work that names no release takes the newest. */
export function withoutReleases(engine) {
  const without = (key, value) => (key === 'release' ? undefined : value);
  const send = (messages) => engine.work.send(JSON.parse(JSON.stringify(messages, without)));
  return { ...engine, work: { ...engine.work, send } };
}

export const plantedInItems = {
  'an item is given the value of another': {
    caught: /^G10: entry . of .* belongs to another item/,
    call: (request) =>
      request.item?.index === 1 ? { ...request, item: { index: 1, json: '"a"' } } : request,
  },
  'a mapped task runs for another list': {
    caught: /^G10: .* began with another list/,
    ...withMaps({ each: [1, 2] }),
  },
  'a mapped task tolerates every failure': {
    caught: /^G10: .* is success, with the items/,
    ...withMaps({ tolerate: 99 }),
  },
  'items go out whatever their parents did': {
    caught: /^G2: .*\] of .* against its rule/,
    plan: (plan) => ({ ...plan, tasks: plan.tasks.map((task) => ({ ...task, rule: 'all_done' })) }),
  },
  'a clear of one item takes them all': {
    caught: /^G2: .* lost its success unasked/,
    ...asking('clear', () => ({ item: undefined })),
  },
  'a mark reaches the wrong item': {
    caught: /^G2: .* (was marked, and is|lost its success unasked)/,
    ...asking('mark', nextItem),
  },
  'maxActiveItems is ignored': {
    caught: /^G4: .* more than maxActiveItems/,
    ...withMaps({ maxActiveItems: undefined }),
  },
  'items take no heed of maxActiveTasks': {
    caught: /^G4: .* more than maxActiveTasks/,
    plan: (plan) => ({ ...plan, options: { ...plan.options, maxActiveTasks: 100 } }),
  },
  'a teardown does not wait for the items': {
    caught: /^G11: .* while an item is at work/,
    plan: (plan) => ({
      ...plan,
      tasks: plan.tasks.map((task) =>
        task.teardown ? { id: task.id, after: ['up', 'side'], rule: 'all_done' } : task,
      ),
    }),
  },
  'items go out without asking their pools': {
    caught: /^G4: .* exceed the (pool|rate)/,
    plan: (plan) => ({
      ...plan,
      tasks: plan.tasks.map((task) => (task.map ? { ...task, pools: undefined } : task)),
    }),
  },
  "a mapped task's deadline is not watched": {
    caught: /G7: .* is not reported as missed/,
    plan: (plan) => ({
      ...plan,
      tasks: plan.tasks.map((task) => (task.map ? { ...task, deadline: undefined } : task)),
    }),
  },
  "a mapped task's callback is not called": {
    caught: /G7: .* task is not delivered/,
    plan: (plan) => ({
      ...plan,
      tasks: plan.tasks.map((task) => (task.map ? { ...task, on: undefined } : task)),
    }),
  },
  "an item's message loses its release": {
    caught: /^G9: .* runs a release that no request chose/,
    engine: withoutReleases,
  },
  'the table forgets when a slice is due': {
    caught: /^G3: .* has items at work, and is not due/,
    engine: (engine) => {
      const put = (row) => engine.table.put(row.sort.includes(':') ? { ...row, due: undefined } : row);
      return { ...engine, table: { ...engine.table, put } };
    },
  },
};
