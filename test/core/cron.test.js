import { expect, test } from 'vitest';
import { matchBeyond, parseCron } from '../../src/core/time/cron.ts';

function ticks(text, count) {
  const cron = parseCron(text);
  let wall = Date.UTC(2024, 0, 1) - 1;
  return Array.from({ length: count }, () => new Date((wall = matchBeyond(cron, wall, 1))).toISOString());
}

test.each([
  ['  30  17 * *  MON - FRI ', '30 17 * * 1-5'],
  ['0 9 * * mon–fri', '0 9 * * 1-5'],
  ['0 9 ? * Monday, Wednesday', '0 9 * * 1,3'],
  ['0 0 * * 7', '0 0 * * 0'],
  ['0 0 * * 5-7', '0 0 * * 0,5,6'],
  ['0 0 * * 0-7', '0 0 * * *'],
  ['0 0 * * fri-mon', '0 0 * * 0,1,5,6'],
  ['0 22-2 * * *', '0 0,1,2,22,23 * * *'],
  ['0 0 1 JAN,july *', '0 0 1 1,7 *'],
  ['@Daily', '0 0 * * *'],
  // These are as croniter 6.2.2, which Airflow uses, reads them.
  ['0 0 25-L * *', '0 0 25-31 * *'],
  ['39-13/5 * * * *', '5,10,39,44,49,54,59 * * * *'],
  ['0 0 17-8/6 * *', '0 0 5,17,23,29 * *'],
  ['0 0 1 11-10/5 *', '0 0 1 5,10,11 *'],
])('"%s" means "%s"', (typed, plain) => {
  expect(ticks(typed, 30)).toEqual(ticks(plain, 30));
});

test.each([
  ['0 0 L * *', '01-31 02-29 03-31'],
  ['0 0 6W * *', '01-05 02-06 03-06'],
  ['0 0 * * L5', '01-26 02-23 03-29'],
  ['0 0 * * tue#2', '01-09 02-13 03-12'],
  ['0 0 13 * fri', '01-05 01-12 01-13'],
])('"%s" fires on %s', (text, days) => {
  expect(
    ticks(text, 3)
      .map((tick) => tick.slice(5, 10))
      .join(' '),
  ).toBe(days);
});

test.each([
  ['0 0 30 2 *', 'never fires'],
  ['0 0 * *', 'this has 4'],
  ['0 0 0 * * *', 'this has 6'],
  ['60 * * * *', 'minute must be from 0 to 59'],
  ['*/0 * * * *', 'cannot read'],
  ['@dialy', 'Did you mean "@daily"'],
  ['@once', 'leave `schedule` out'],
  ['0 5-5 * * *', 'every hour in Airflow'],
  ['0 23/2 * * *', 'every hour in Airflow'],
  ['0 0 * * 7-0', 'every day of the week in Airflow'],
  ['0 0 28 * L5', 'only one kind of day'],
  ['0 0 * * mon#2,fri', 'only one kind of day'],
  ['0 0 7W * sun', 'only one kind of day'],
])('"%s" is refused: %s', (text, cause) => {
  expect(() => parseCron(text)).toThrow(cause);
});
