import { expect, test } from 'vitest';
import { createMasker } from '../../src/runner/masking/masker.ts';
import { openTryLog } from '../../src/runner/try-log.ts';
import { virtualClock } from '../../src/testing/virtual-clock.ts';

const ref = { dag: 'd', run: 'r', task: 't' };

function logWith(blobs, options) {
  const engine = { blobs, clock: virtualClock(0), timing: { logFlush: 250 } };
  return openTryLog(engine, { ref, tryNumber: 1, masker: createMasker(), onError() {}, ...options });
}

test('one huge write is saved in chunks that each fit a reply, with no character cut in two', async () => {
  const chunks = [];
  const log = logWith({ put: async (_, text) => void chunks.push(text) });
  const text = `x${'🌊'.repeat(700_000)}`;
  log.write(text);
  await log.close(false);
  expect(chunks.join('') === text).toBe(true);
  expect(chunks.map((chunk) => chunk.length <= 512 * 1024 && chunk.isWellFormed())).toEqual([
    true,
    true,
    true,
  ]);
});

test('a call that follows a lost one goes on behind the chunks that were never recorded', async () => {
  const saved = new Map();
  const blobs = { put: async (key, text) => void saved.set(key, text), get: async (key) => saved.get(key) };
  for (const [text, afterLoss] of [
    ['lost\n', false],
    ['found\n', true],
  ]) {
    const log = logWith(blobs, { afterLoss });
    log.write(text);
    await log.close(true);
  }
  expect([...saved.values()]).toEqual(['lost\n', 'found\n']);
});

test('a log that cannot be saved keeps its end, and says what it lacks', async () => {
  const log = logWith({ put: () => Promise.reject(new Error('Full.')) });
  log.write(`${'x'.repeat(1000)}the end`);
  expect((await log.close(false)).logEnd).toMatch(/^\n\[A part of the log could not be saved.]\nx+the end$/);
});
