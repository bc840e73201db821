/** How calls and messages travel. Every call takes virtual time, so processes interleave at each. */
import { MINUTE, SECOND } from '../product.js';
import { injectedFault } from './faults.js';

/** Delivers a message once, many times, late or never. */
export function post({ clock, random, faults, strikes }, deliver, delay = 0) {
  if (strikes('lostMessage')) return;
  do {
    clock.after(delay + random.between(0, strikes('lateMessage') ? 5 * MINUTE : faults.latency), deliver);
  } while (strikes('repeatedMessage'));
}

/** One process's calls to services. A `read` changes nothing. */
export function connect(world, process) {
  const { random, clock, strikes } = world;
  let cutOffUntil = 0;

  function delay() {
    if (!strikes('stalled')) return strikes('slow') ? random.between(0, 3 * SECOND) : 0;
    process.harmed = true;
    return random.between(0, random.pick([20 * SECOND, MINUTE, 6 * MINUTE]));
  }

  function isRefused() {
    if (strikes('cutOff')) cutOffUntil = clock.now() + 3 * MINUTE;
    if (clock.now() >= Math.max(cutOffUntil, world.outageUntil)) return strikes('throttled');
    return (process.harmed = true);
  }

  /** A seed makes a thousand of these, so each is one promise. `serve` is given a way to `answer` and one to `fail`. */
  function call(serve) {
    return new Promise((resolve, fail) => {
      function answer(reply) {
        const back = delay();
        if (back === 0) resolve(reply);
        else clock.after(back, () => process.alive && resolve(reply));
      }
      clock.after(random.between(0, world.faults.latency) + delay(), () => {
        if (!process.alive) return;
        if (isRefused()) fail(injectedFault);
        else serve(answer, fail);
      });
    });
  }

  const read = (act) => call((answer, fail) => Promise.resolve(act()).then(answer, fail));

  /** At the usual rate, a process that lives for long would never get anything done. */
  function crashes() {
    if ((process.longLived && random.chance(0.9)) || !strikes('crash')) return false;
    process.crash();
    return true;
  }

  /** A client may retry a `conditional` write whose reply it lost, and then hears that it lost a race. */
  const change = (act, conditional = false) =>
    call((answer, fail) => {
      if (crashes()) return;
      if (strikes('lateEffect')) {
        clock.after(random.between(0, 20 * SECOND), act);
        return fail(injectedFault);
      }
      Promise.resolve(act()).then((reply) => {
        if (crashes()) return;
        if (!strikes('lostReply')) answer(reply);
        else if (conditional && random.chance(0.5)) answer(false);
        else fail(injectedFault);
      }, fail);
    });

  const sender = (deliver) => ({
    send: (messages) =>
      change(() => {
        for (const message of messages) {
          const text = JSON.stringify(message.body);
          post(world, () => deliver(JSON.parse(text), message), message.delay);
        }
      }),
  });

  return { read, change, sender };
}
