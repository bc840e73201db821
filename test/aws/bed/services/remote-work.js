/** What the services that run a user's work have in common. A piece of work goes on until a test ends it. */
import { randomUUID } from 'node:crypto';
import { jsonReply } from '../http.js';

/** `states` has the service's words for `running`, `stopping`, `stopped`, `succeeded` and `failed`. */
export function openWork(clock, states) {
  const all = [];
  const settings = {
    /** A quota is full, so every launch is refused. */
    isFull: false,
    /** For how long a list leaves out new work, in milliseconds. */
    listedAfter: 0,
    /** New work succeeds at once. */
    isInstant: false,
  };
  return {
    all,
    settings,
    states,
    add(input, more) {
      const state = settings.isInstant ? states.succeeded : states.running;
      all.push({ id: randomUUID(), input, state, at: clock.now(), ...more });
      return all.at(-1);
    },
    find: (id) => all.find((one) => one.id === id),
    /** Newest first. */
    listed: () => all.filter(({ at }) => clock.now() - at >= settings.listedAfter).reverse(),
    alive: () => all.filter(({ state }) => state === states.running || state === states.stopping),
    stop(one) {
      if (one.state === states.running) Object.assign(one, { state: states.stopping, isStopping: true });
    },
    /** Work that was told to stop is seen once more before it has. */
    look(one) {
      const seen = { ...one };
      if (one.isStopping) Object.assign(one, { state: states.stopped, isStopping: false });
      return seen;
    },
  };
}

/** A page holds two entries, so that a caller who does not turn pages is found out. */
export function pageOf(entries, token = '0') {
  const end = Number(token) + 2;
  return [entries.slice(Number(token), end), end < entries.length ? String(end) : undefined];
}

export function restError(status, type, message) {
  const reply = jsonReply(status, { message });
  return { ...reply, headers: { ...reply.headers, 'x-amzn-errortype': type } };
}

export const refuseRest = (why) =>
  why === 'denied'
    ? restError(403, 'AccessDeniedException', 'The call was denied.')
    : restError(429, 'TooManyRequestsException', 'Too Many Requests');
