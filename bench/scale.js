/** Each case at its usual size and at ten times that. Work that grows in step has a ratio of at most 10, and a look at history of 1. */
import { atLimits } from './scale/at-limits.js';
import { cases } from './scale/cases.js';
import { onBed } from './scale/on-bed.js';
import { underDev } from './scale/under-dev.js';

async function tenfold(place, open) {
  const figures = {};
  for (const [name, { project, work }] of Object.entries(cases)) {
    const measure = (times) => open(project(times), (host) => work(host, times));
    const [usual, large] = [await measure(1), await measure(10)];
    for (const [what, value] of Object.entries(large)) {
      figures[`${place}, ${name}: ${what}`] = value;
      if (!what.startsWith('largest')) figures[`${place}, ${name}: ${what}, 10x / 1x`] = value / usual[what];
    }
  }
  return figures;
}

export const benchmarks = {
  scale: async () => ({ ...(await tenfold('dev', underDev)), ...(await atLimits()) }),
  'scale-aws': () => tenfold('bed', onBed),
};
