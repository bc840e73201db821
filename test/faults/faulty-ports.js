/** The ports as one process sees them. Every call takes virtual time, so processes interleave at each. */
import { MINUTE, SECOND } from '../../src/core/time/duration.ts';

export class InjectedFault extends Error {}

export const noFaults = {
  crash: 0,
  refusal: 0,
  lostReply: 0,
  cutOff: 0,
  slow: 0,
  lost: 0,
  late: 0,
  repeated: 0,
  lag: 0,
};

/** Each seed has its own mix, as one fault at a high rate can hide another. */
export function randomFaults(random) {
  const rate = (most) => random.pick([0, most / 5, most]);
  return {
    crash: rate(0.06),
    refusal: rate(0.04),
    lostReply: rate(0.1),
    cutOff: rate(0.01),
    slow: rate(0.3),
    lost: rate(0.4),
    late: rate(0.3),
    repeated: rate(0.5),
    lag: rate(3 * MINUTE),
  };
}

export function faultyPorts(world, process) {
  const { random, clock, table } = world;
  const strikes = (fault) => random.chance(world.faults[fault]);
  const latency = () => random.between(1, strikes('slow') ? 3 * SECOND : 30);
  const after = (ms, callback) => clock.after(ms, () => process.alive && callback());
  const travel = () => new Promise((resolve) => after(latency(), resolve));
  let cutOffUntil = 0;

  async function call(act) {
    await travel();
    if (strikes('cutOff')) cutOffUntil = clock.now() + 3 * MINUTE;
    if (clock.now() < cutOffUntil || strikes('refusal')) throw new InjectedFault('Refused.');
    const reply = await act();
    await travel();
    return reply;
  }

  /** A crash comes just before a change or just after it. A client that retries a write that won is told that it lost. */
  const change = (act) =>
    call(async () => {
      if (strikes('crash')) return process.crash();
      const reply = await act();
      if (strikes('crash')) return process.crash();
      if (!strikes('lostReply')) return reply;
      if (random.chance(0.5)) return false;
      throw new InjectedFault('The reply was lost.');
    });

  const sender = (deliver) => ({
    send: (messages) =>
      change(() => {
        for (const { body, delay = 0 } of messages) {
          if (strikes('lost')) continue;
          do {
            const lateness = strikes('late') ? random.between(0, 5 * MINUTE) : latency();
            clock.after(delay + lateness, () => deliver(JSON.parse(JSON.stringify(body))));
          } while (strikes('repeated'));
        }
      }),
  });

  return {
    clock: { now: clock.now, after },
    table: {
      get: (key) => call(() => table.get(key)),
      // DynamoDB reads a batch item by item, not as a snapshot.
      getMany: (keys) => Promise.all(keys.map((key) => call(() => table.get(key)))),
      range: (range) => call(() => table.range(range)),
      put: (row) => change(() => world.put(row, process)),
      delete: (key, version) => change(() => table.delete(key, version)),
      due: (by) => call(() => world.dueIndex.read(by, clock.now() - random.between(0, world.faults.lag))),
    },
    nudges: sender(world.deliverNudge),
    work: sender(world.deliverWork),
  };
}

/** A due index that can be read as it stood earlier. */
export function laggingIndex() {
  const histories = new Map();
  return {
    note({ partition, sort, due }, at) {
      const key = `${partition} ${sort}`;
      if (due !== undefined && !histories.has(key)) histories.set(key, []);
      histories.get(key)?.push({ partition, sort, due, at });
    },
    read: (by, asOf) =>
      [...histories.values()]
        .map((history) => history.findLast(({ at }) => at <= asOf))
        .filter((key) => key?.due <= by)
        .sort((a, b) => a.due - b.due),
  };
}
