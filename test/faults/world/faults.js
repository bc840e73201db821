/** The kinds of fault, and how often each strikes. */
import { MINUTE, SECOND } from '../product.js';

/** The highest chance of each, at every occasion for it. */
const CHANCES = {
  /** Just before a change, or just after it. */
  crash: 0.05,
  throttled: 0.04,
  /** A process reaches no service for minutes. */
  cutOff: 0.005,
  slow: 0.3,
  /** A call, or its reply, takes up to six minutes, which outlasts a lease. */
  stalled: 0.01,
  lostReply: 0.1,
  /** A call fails, and takes effect afterwards. */
  lateEffect: 0.03,
  lostMessage: 0.4,
  lateMessage: 0.3,
  repeatedMessage: 0.3,
  alertRefused: 0.3,
  callbackFailed: 0.3,
  jobCallRefused: 0.3,
  jobCallHung: 0.1,
  /** A job is launched, and its caller never hears of it. */
  jobStartCutShort: 0.5,
  launchRefused: 0.4,
  workerDidNotStart: 0.2,
};

export const LONGEST_LAG = 3 * MINUTE;
/** Between any two clocks. An owner stops its task 4 s before its lease ends, and that can take 2 s. */
export const LARGEST_SKEW = 1.8 * SECOND;

const mapChances = (change) =>
  Object.fromEntries(Object.entries(CHANCES).map(([name, most]) => [name, change(most)]));

export const noFaults = { latency: 30, lag: 0, skew: 0, ...mapChances(() => 0) };

/** Each seed has its own mix, as one fault at a high rate can hide another. */
export function randomFaults(random) {
  const rate = (most) => random.pick([0, most / 5, most]);
  return { latency: noFaults.latency, lag: rate(LONGEST_LAG), skew: rate(LARGEST_SKEW), ...mapChances(rate) };
}

/** The only error that a process may end with. One serves for all, as stack traces are costly. */
export const injectedFault = new Error('The service did not answer.');
