import assert from 'node:assert/strict';

/** G2, G4 and G11, for items: one try at a time, no more than the limits allow, and none beside a teardown. A try counts until it has really stopped. */
export function itemLimitsHold({ records, liveTries, jobs }) {
  /** The latest call under each name. */
  const calls = new Map();

  function checkRoom({ request: { run }, plan: { teardown } }) {
    const names = [...liveTries, ...[...jobs.values()].filter(({ open }) => open)].map(({ name }) => name);
    const atWork = [...new Set(names)]
      .flatMap((name) => calls.get(name) ?? [])
      .filter((one) => one.request.run === run);
    const plans = records.historyOf(run).map(({ plan }) => plan);
    if (teardown && plans.every(({ maps }) => maps.m))
      assert(
        !atWork.some(({ plan }) => plan.id === 'm'),
        `G11: ${run} is torn down while an item is at work`,
      );
    // Items that are shadows take no room from production.
    const counted = atWork.filter(({ plan, request }) => !plan.shadow || !request.item);
    // A limit that is lowered stops nothing that is at work.
    const room = Math.max(...plans.map(({ options }) => options.maxActiveTasks));
    assert(counted.length <= room, `G4: ${run} runs more than maxActiveTasks`);
    for (const map of Object.keys(plans[0].maps)) {
      const most = Math.max(...plans.map(({ maps }) => maps[map]?.maxActiveItems ?? Infinity));
      const items = atWork.filter(({ request, plan }) => request.item && plan.id.split('.')[0] === map);
      assert(items.length <= most, `G4: ${map} of ${run} runs more than maxActiveItems`);
    }
  }

  return {
    tryStarted(live) {
      const { run, item } = live.request;
      const isSame = ({ request, plan }) =>
        request.run === run && plan.id === live.plan.id && request.item?.index === item?.index;
      assert([...liveTries].filter(isSame).length === 1, `G2: ${live.name} runs twice at once`);
      calls.set(live.name, live);
      checkRoom(live);
    },
  };
}
