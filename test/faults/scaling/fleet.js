/** A scripted Compute port: each machine is a process of the simulation, which `boot` starts. */
export function createFleet({ clock, boot }) {
  const machines = [];
  const fleet = {
    machines,
    version: '1',
    startTime: () => 60_000,
    /** How long a new machine stays unknown to `list` and `stop`. */
    lag: () => 0,
    /** Why a launch is refused, and why a machine does not start. */
    refusal: () => undefined,
    startFailure: () => undefined,
    onLaunch: () => undefined,
    alive: () => machines.filter(({ ended }) => ended === undefined),

    kill(machine, reason = 'Its host failed.') {
      if (machine.ended !== undefined) return;
      Object.assign(machine, { ended: reason, endedAt: clock.now() });
      machine.process?.crash();
    },
    hang: (machine) => void machine.process?.crash(),
    terminate(machine) {
      machine.interruption.abort();
      clock.after(machine.process ? 120_000 : 0, () => fleet.kill(machine, 'It was stopped.'));
    },

    launch({ id, spot }, version) {
      if (machines.some(({ handle }) => handle === id)) return { kind: 'launched', handle: id };
      const reason = fleet.refusal({ spot });
      if (reason) return { kind: 'refused', reason };
      const launchedAt = clock.now();
      const interruption = new AbortController();
      const machine = {
        id,
        handle: id,
        spot,
        version,
        launchedAt,
        interruption,
        seenAt: launchedAt + fleet.lag(),
      };
      machines.push(machine);
      fleet.onLaunch(machine);
      clock.after(fleet.startTime(), () => {
        const failure = fleet.startFailure();
        if (failure) fleet.kill(machine, failure);
        if (machine.ended === undefined) boot(machine);
      });
      return { kind: 'launched', handle: id };
    },
    list: (handles) =>
      machines
        .filter(({ handle, ended, seenAt }) => seenAt <= clock.now() && (!ended || handles.includes(handle)))
        .map(({ id, handle, ended }) => ({ id, handle, ended })),
    stop(handle) {
      const machine = fleet.alive().find((one) => one.handle === handle && one.seenAt <= clock.now());
      if (machine) fleet.terminate(machine);
    },
  };
  return fleet;
}
