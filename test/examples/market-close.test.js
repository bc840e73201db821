import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import marketClose from '../../examples/dags/market-close.ts';
import { simulate } from '../../src/testing/index.ts';

test('the market close misses its window without the file, and recovers when that comes', async () => {
  const sim = await simulate([marketClose], { now: '2023-09-19T12:00Z' });
  await sim.until('2023-09-19T19:45:30-04:00');
  mkdirSync(join(sim.data, 'incoming'), { recursive: true });
  writeFileSync(join(sim.data, 'incoming/equities-2023-09-19.csv'), 'symbol,close\nACME,12.5\n');
  await sim.until('2023-09-19T20:00-04:00');

  expect((await sim.events()).filter(({ type }) => type.startsWith('deadline'))).toMatchObject([
    {
      type: 'deadline.missed',
      at: '2023-09-19T23:30:00.000Z',
      task: 'source_file',
      remediation: expect.stringContaining('equities-2023-09-19.csv'),
    },
    { type: 'deadline.recovered', at: '2023-09-19T23:46:00.000Z' },
  ]);
  expect(readFileSync(join(sim.data, 'closes/date=2023-09-19/data.csv'), 'utf8')).toBe(
    'date,symbol,close\n2023-09-19,ACME,12.5\n',
  );
});
