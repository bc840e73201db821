import { clearInterval, setInterval } from 'node:timers';

const SAMPLE_MS = 50;
const QUIET_SAMPLES = 5;
/** Native code, such as a database, works on other threads and shows only as processor time. */
const BUSY_MICROSECONDS = 5000;

/**
 * Calls back once the process has been doing nothing real for a while: no timer, socket, file or
 * child beyond those in `before`, and no use of the processor. Returns the function that stops it.
 */
export function realWorkEnds(before: readonly string[], callback: () => void): () => void {
  let usage = process.cpuUsage();
  let quiet = 0;
  const sampler = setInterval(() => {
    const { user, system } = process.cpuUsage(usage);
    usage = process.cpuUsage();
    quiet =
      user + system > BUSY_MICROSECONDS || hasMore(process.getActiveResourcesInfo(), [...before, 'Timeout'])
        ? 0
        : quiet + 1;
    if (quiet >= QUIET_SAMPLES) callback();
  }, SAMPLE_MS);
  return () => {
    clearInterval(sampler);
  };
}

function hasMore(now: readonly string[], before: readonly string[]): boolean {
  const count = (kinds: readonly string[], kind: string): number =>
    kinds.filter((one) => one === kind).length;
  return now.some((kind) => count(now, kind) > count(before, kind));
}
