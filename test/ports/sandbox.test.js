import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { InputError } from '../../dist/src/core/base/errors.js';
import { createPool } from '../../dist/src/runner/process/pool.js';
import { processSandbox } from '../../dist/src/runner/process/process-sandbox.js';
import { bundleFile } from '../../dist/src/runner/project/bundle-file.js';
import { definitionsOf } from '../../dist/src/runner/task/definitions.js';
import { inlineSandbox } from '../../dist/src/testing/inline-sandbox.js';
import { virtualClock } from '../../dist/src/testing/virtual-clock.js';
import { REPOSITORY, until } from '../support/project.js';
import definition from './sandbox-dag.js';

const folder = mkdtempSync(join(tmpdir(), 'millrace-sandbox-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const adapters = {
  'the same process': async () => ({
    sandbox: inlineSandbox(virtualClock(0), () => definitionsOf(definition)),
    close: () => undefined,
  }),
  async 'child processes'() {
    const { bundle } = await bundleFile(join(REPOSITORY, 'test/ports/sandbox-dag.js'), REPOSITORY, folder);
    const pool = createPool(folder);
    return {
      sandbox: processSandbox(async ({ code }) => (code === 'd' ? { pool, bundle } : undefined)),
      close: () => pool.close(),
    };
  },
};

const services = {
  scratch: async () => mkdtempSync(join(folder, 'scratch-')),
  inputsFile: async () => join(await services.scratch(), 'inputs.json'),
  findSecret: async () => undefined,
  async secret(name) {
    if (name !== 'token') throw new InputError(`There is no secret "${name}".`);
    return 'seven77';
  },
};

describe.each(Object.keys(adapters))('a sandbox in %s', (adapter) => {
  let sandbox, close;
  beforeAll(async () => void ({ sandbox, close } = await adapters[adapter]()));
  afterAll(() => close());

  function start(task, more) {
    const interval = { start: Date.UTC(2024, 0, 1), end: Date.UTC(2024, 0, 2) };
    const request = {
      code: 'd',
      dag: 'd',
      task,
      run: 'r',
      try: 2,
      interval,
      date: '2024-01-01',
      conf: '{}',
      shadow: false,
    };
    const heard = { began: 0, log: '' };
    const hooks = { services, began: () => heard.began++, log: (text) => (heard.log += text) };
    return { ...sandbox.start({ ...request, ...more }, hooks), heard };
  }

  test('a task sees its request, begins once, and gives its output as JSON', async () => {
    const { result, heard } = start('describes', { conf: '{"region":"価格"}' });
    const { kind, output } = await result;
    expect([kind, heard.began]).toEqual(['succeeded', 1]);
    expect(JSON.parse(output)).toEqual({
      run: 'r',
      try: 2,
      date: '2024-01-01',
      start: '2024-01-01T00:00:00.000Z',
      conf: { region: '価格' },
    });
  });

  test('a task that returns nothing has no output', async () => {
    expect(await start('returns_nothing').result).toEqual({ kind: 'succeeded' });
  });

  test.each([
    ['throws', { kind: 'failed', reason: expect.stringContaining('Broken.') }],
    ['returns_a_map', { kind: 'failed', reason: expect.stringContaining('Map') }],
    ['exits', { kind: 'failed', reason: expect.stringContaining('code 3') }],
    ['skips', { kind: 'skipped', reason: 'A holiday.' }],
    ['senses', { kind: 'later' }],
    ['unknown', { kind: 'lost', cause: 'missing' }],
  ])('the result of the task "%s" says how it ended', async (task, expected) => {
    expect(await start(task).result).toMatchObject(expected);
  });

  test('a DAG that it has no code for is missing', async () => {
    expect(await start('throws', { code: 'e', dag: 'e' }).result).toMatchObject({
      kind: 'lost',
      cause: 'missing',
    });
  });

  test('tries side by side each have their own result, and their own log by the time of it', async () => {
    const [task, command] = [start('throws'), start('writes')];
    await task.result;
    expect(task.heard.log).toContain('Error: Broken.');
    expect(JSON.parse((await command.result).output)).toEqual({ date: '2024-01-01' });
    expect(command.heard.log).toBe('');
  });

  // In the same process, what a task prints goes to the test's own terminal.
  if (adapter === 'child processes')
    test('what a command prints is in its log', async () => {
      const { result, heard } = start('prints');
      await result;
      expect(heard.log).toBe('first\n価格 😀\n');
    });

  test("the runner's services answer a task, and their refusal fails it", async () => {
    expect(await start('asks', { conf: '{"name":"token"}' }).result).toMatchObject({ output: '7' });
    expect(await start('asks', { conf: '{"name":"other"}' }).result).toMatchObject({
      kind: 'failed',
      reason: expect.stringContaining('There is no secret "other".'),
    });
  });

  test.each(['sleeps', 'hangs', 'lingers'])(
    'a task that %s ends when it is stopped, and the next is served',
    async (task) => {
      const { result, stop, heard } = start(task);
      await until(() => heard.began);
      stop('It was cancelled.');
      expect(['failed', 'lost']).toContain((await result).kind);
      expect((await start('returns_nothing').result).kind).toBe('succeeded');
    },
  );

  test('a task that is stopped as it starts ends too', async () => {
    const { result, stop } = start('sleeps');
    stop('It was cancelled.');
    expect(['failed', 'lost']).toContain((await result).kind);
  });

  test('a stop after the end does not touch the next try', async () => {
    const first = start('returns_nothing');
    await first.result;
    const next = start('writes');
    first.stop('Too late.');
    expect((await next.result).kind).toBe('succeeded');
  });
});
