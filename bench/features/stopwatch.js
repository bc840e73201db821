import { procFile } from '../project.js';
import { childrenOf } from '../scale/usage.js';

const MS_A_TICK = 10;

/** Of all processes below one, running or ended. */
function cpuMsBelow(pid) {
  const fields = (one) => procFile(one, 'stat').split(') ').at(-1).split(' ').map(Number);
  const sum = (one, from) => (fields(one)[from] + fields(one)[from + 1] || 0) * MS_A_TICK;
  return childrenOf(pid).reduce((ms, child) => ms + sum(child, 11) + cpuMsBelow(child), sum(pid, 13));
}

function cpuMs(withOwn) {
  const { user, system } = process.cpuUsage();
  return cpuMsBelow(process.pid) + (withOwn ? (user + system) / 1000 : 0);
}

/** Gives a function that tells the milliseconds since. This process's own work counts only if it is the work timed. */
export function stopwatch(isInProcess) {
  const [now, least] =
    process.env.CLOCK === 'cpu' ? [() => cpuMs(isInProcess), MS_A_TICK] : [() => performance.now(), 0];
  const began = now();
  return () => Math.max(now() - began, least);
}
