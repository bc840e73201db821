/** What processes have used, on Linux. */
import { megabytes, procFile } from '../project.js';

const TICKS_A_SECOND = 100;

export function cpuSeconds(pid) {
  const fields = procFile(pid, 'stat').split(') ').at(-1).split(' ');
  return (Number(fields[11] ?? 0) + Number(fields[12] ?? 0)) / TICKS_A_SECOND;
}

export const peakMb = (pid) => megabytes(pid, 'status', 'VmHWM');

export function childrenOf(pid) {
  return procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean);
}
