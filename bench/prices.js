/** List prices in US dollars: us-east-1, arm64, and no free tier. */
const MILLION = 1e6;

export const MINUTES_A_MONTH = 730 * 60;
/** Each Lambda call is billed as if it took this long. */
export const CALL_SECONDS = 0.05;
/** An idle event source keeps five polls of 20 seconds open. */
export const IDLE_POLLS_A_MINUTE = 15;

/** The price of one of each unit. Alarms, metrics and keys are by the month. */
export const prices = {
  dynamoWrite: 0.625 / MILLION,
  dynamoRead: 0.125 / MILLION,
  sqsRequest: 0.4 / MILLION,
  sqsFifoRequest: 0.5 / MILLION,
  lambdaCall: 0.2 / MILLION,
  lambdaGbSecond: 0.0000133334,
  s3Put: 0.005 / 1000,
  s3Get: 0.0004 / 1000,
  snsPublish: 0.5 / MILLION,
  secretsCall: 0.05 / 10_000,
  logByte: 0.5 / 2 ** 30,
  alarm: 0.1,
  metric: 0.3,
  kmsKey: 1,
};

/** The sum of several counts of units. */
export function totalOf(counts) {
  const total = {};
  for (const [unit, count] of counts.flatMap(Object.entries)) total[unit] = (total[unit] ?? 0) + count;
  return total;
}

export function costOf(units, only = /./) {
  return Object.entries(units).reduce(
    (sum, [unit, count]) => sum + (only.test(unit) ? count * prices[unit] : 0),
    0,
  );
}
