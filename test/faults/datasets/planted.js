/** Faults that the checks of datasets must notice. See `../planted.js`. */
import { DATES } from './plans.js';

const withTasks = (changed) => ({
  plan: (plan) => ({ ...plan, tasks: plan.tasks.map((task) => ({ ...task, ...changed(task) })) }),
});
const WRONG_FRESH = /^G12: .* is wrong, and counts as fresh/;

export const plantedInDatasets = {
  'a window is taken to be a day long': {
    caught: WRONG_FRESH,
    ...withTasks(({ source }) => source && { source: { ...source, days: 1 } }),
  },
  'a fingerprint never changes': { caught: WRONG_FRESH, fingerprint: () => 'same' },
  'a touch names the wrong date': {
    caught: WRONG_FRESH,
    request: (name, request) => (name === 'touch' ? { date: DATES[0] } : request),
  },
  'fingerprints are ignored': {
    caught: /^G12: .* ran again, and did not need to/,
    fingerprint: () => undefined,
  },
};
