import { fork } from 'node:child_process';

/** It ends only a seed that would never end. */
const HANG = 150_000;

/** Most objects die young, the collector's threads cost more than they save, and code that few seeds run must stay compiled. */
const V8_FLAGS = [
  '--min-semi-space-size=64',
  '--max-semi-space-size=64',
  '--initial-old-space-size=512',
  '--single-threaded-gc',
  '--no-flush-bytecode',
];

/** Seeds play in a process of their own, where the built code runs as it is, and a crash or a hang is a result. */
export function startPlayer() {
  let child;
  return {
    /** Resolves to the seed's `totals` or its `failure`, with its `cpuMs` and, if `traced`, its `trace`. `plant` names a planted fault. */
    play: (seed, { traced, plant } = {}) =>
      new Promise((resolve) => {
        child ??= fork(new URL('player.js', import.meta.url), {
          execArgv: V8_FLAGS,
          // Each runner searches the environment for secrets, and a seed must not depend on it.
          env: {},
        });
        const watchdog = setTimeout(() => child.kill(), HANG);
        function end(result) {
          clearTimeout(watchdog);
          child?.off('exit', died);
          resolve(result);
        }
        function died(code) {
          child = undefined;
          end({ failure: code === null ? 'It hung.' : 'Its process crashed.', trace: [], cpuMs: 0 });
        }
        child.once('message', end).once('exit', died).send({ seed, traced, plant });
      }),
    stop: () => void child?.disconnect(),
  };
}
