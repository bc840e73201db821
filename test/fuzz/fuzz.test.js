/** A short round. `npm run soak:parsers` plays a long one, and also limits the time of each input. */
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

test('every parser answers a mutated input, or refuses it with a message', () => {
  const main = fileURLToPath(new URL('main.js', import.meta.url));
  const { stdout, stderr } = spawnSync(process.execPath, [main, '500'], {
    encoding: 'utf8',
    timeout: 170_000,
  });
  expect(stderr).toBe('');
  for (const line of stdout.trim().split('\n')) {
    const { name, taken, faults } = JSON.parse(line);
    expect(faults, name).toEqual([]);
    expect(taken, name).toBeGreaterThan(0);
  }
});
