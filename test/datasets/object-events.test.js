import { expect, test } from 'vitest';
import { dateOfObject } from '../../src/aws/object-events.ts';

test.each([
  ['in/date=2024-03-05/a.csv', '2024-03-05'],
  ['in/2024/03/05/14.csv', '2024-03-05'],
  ['in/rates_20240305.csv', '2024-03-05'],
  ['in/rates_20240305T1400.csv', '2024-03-05'],
  ['in/2024030514.csv', '2024-03-05'],
  ['in/year%3D2024/month%3D3/day%3D5/a.csv', '2024-03-05'],
  ['in/20249999/2024-02-30/2024-03-05.csv', '2024-03-05'],
  ['in/latest.csv', '2030-01-01'],
])('%s is for %s', (key, date) => {
  expect(dateOfObject({ prefix: 'in/', object: { key }, time: '2030-01-01T12:00:00Z' })).toBe(date);
});

test('a date in the folders of the prefix does not count', () => {
  const event = { prefix: 'v2020-01-01/2024', object: { key: 'v2020-01-01/2024-03-05' }, time: '' };
  expect(dateOfObject(event)).toBe('2024-03-05');
});
