import { expect, test } from 'vitest';
import { remoteOperations } from '../../dist/src/api/client.js';
import { createProject, tasksOf, until } from '../support/project.js';
import { askApi, haveCallbacksFailed, leaksIn, projectFor, startEcho, STATES, textUnder } from './marker.js';

/** Python, items, fingerprints, triggers and publishing. On a stack, the same runner serves them. */
const MORE = {
  'spill.py': `import logging, os, warnings
print("On import", os.environ.get("TOKEN"))
def prints(ctx):
    secret = ctx.secret("PLAIN")
    print(secret, repr(secret), ascii(secret), secret.encode(), secret.encode().hex())
    logging.error("%r", {"key": secret})
    warnings.warn(secret)
    os.system("env")
    ctx.fingerprint(secret)
def raises(ctx): raise KeyError(ctx.secret("PLAIN")) from ValueError(ctx.secret("TOKEN"))
def returns(ctx): return {"at": [ctx.secret("TOKEN")]}
def skips(ctx): return ctx.skip(ctx.secret("TOKEN"))
def saves(ctx): return ctx.later("0s", ctx.secret("TOKEN"))
`,
  'dags/more.ts': `import { dag } from 'millrace';
export default [dag('child', (d) => d.task('a', () => {})), dag('more', (d) => {
  for (const id of ['prints', 'raises', 'returns', 'skips']) d.python(id, { secrets: ['TOKEN'] }, 'spill.py:' + id);
  d.sensor('saves', 'spill.py:saves');
  d.task('each', { each: d.task('list', async (ctx) => [await ctx.secret('TOKEN')]) }, () => {});
  d.task('item', { each: [1] }, async (ctx) => { throw new Error(await ctx.secret('TOKEN')); });
  d.task('fingerprints', { writes: ['x'] }, async (ctx) => ctx.fingerprint(await ctx.secret('TOKEN')));
  d.trigger('triggers', { dag: 'child', conf: async (ctx) => ({ key: await ctx.secret('TOKEN') }) });
  d.shell('publishes', { secrets: ['TOKEN'], publish: async (ctx) => '/' + (await ctx.secret('TOKEN')) }, 'echo "$TOKEN"');
})];`,
};
const MORE_STATES = {
  ...{ prints: 'success', fingerprints: 'success', skips: 'skipped', each: 'upstream_failed' },
  ...Object.fromEntries(
    ['raises', 'returns', 'saves', 'list', 'item', 'triggers', 'publishes'].map((id) => [id, 'failed']),
  ),
};

test('a marker secret is in no file of the state folder, on no terminal, and in no reply of the API', async () => {
  const echo = await startEcho();
  const project = createProject({ ...projectFor(echo), ...MORE });
  const dev = project.start('dev', '--port', '0');
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr));
  const api = remoteOperations(url, {});
  await until(async () => (await api.listDags({})).items.length === 3);
  const { run: id } = await api.trigger({ dag: 'spills' });
  await until(() => haveCallbacksFailed(api));
  expect(tasksOf(await api.getRun({ dag: 'spills', id }))).toEqual(STATES);
  const replies = await askApi(api, id, until);
  await api.trigger({ dag: 'more' });
  await until(async () => (await api.getRun({ dag: 'more' })).endedAt);
  expect(tasksOf(await api.getRun({ dag: 'more' }))).toEqual(MORE_STATES);
  dev.kill('SIGKILL');
  await dev.ended;

  const places = { replies, stored: textUnder(project.path('.millrace')), terminal: dev.stdout + dev.stderr };
  for (const [place, text] of Object.entries(places)) {
    expect(text, place).toContain('Spilled ***');
    expect(leaksIn(text), place).toEqual([]);
  }
  expect(leaksIn(echo.heard.join(' '))).toContainEqual(expect.not.stringContaining('Marker'));
});
