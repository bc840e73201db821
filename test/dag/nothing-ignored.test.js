import { describe, expect, test } from 'vitest';
import { compile } from '../../src/dag/compile/compile.ts';
import { dag } from '../../src/index.ts';
import { simulate } from '../../src/testing/index.ts';

const ok = () => true;
const job = { start: ok, check: ok, cancel: ok };
const one = (d) => d.task('t', ok);
const mistakesOf = (options, build) =>
  compile(dag('d', options, build)).mistakes.map(({ message }) => message);

describe('options', () => {
  test.each([
    [{ start: '2024-01-01' }, one, /^start: It does nothing.*no "schedule"/],
    [{ catchup: 'latest' }, one, /^catchup: It does nothing/],
    [{ startPaused: true }, one, /^startPaused: It does nothing/],
    [{ on: { 'deadline.missed': ok } }, one, /neither the DAG nor a task has a "deadline"/],
    [{ defaults: { retryDelay: '1m' } }, one, /^defaults.retryDelay: .*"retries" is not set/],
    [{ defaults: { timeout: '1h' } }, (d) => d.sensor('t', ok), /^defaults.timeout: .*its own options/],
    [{ defaults: new Map([['retries', 2]]) }, one, /must be an object, not a Map/],
    [{}, (d) => d.task('t', { retryBackoff: true }, ok), /"retries" is not set/],
    [{}, (d) => d.task('t', { retries: 2, maxRetryDelay: '1h' }, ok), /without "retryBackoff"/],
    [{}, (d) => d.task('t', { dependsOnPast: true }, ok), /no previous interval/],
    [{}, (d) => d.task('t', { rule: 'one_failed' }, ok), /no "after" always runs/],
    [{}, (d) => d.task('t', { on: { 'job.abandoned': ok } }, ok), /no d.job/],
    [{}, (d) => d.sensor('t', { env: { A: 1 } }, ok), /^env: .*for a command/],
    [{}, (d) => d.sensor('t', { maxEvery: '2h' }, ok), /without "backoff"/],
    [{}, (d) => d.wait('t', { signal: 's', softFail: true }), /no "timeout"/],
    [{}, (d) => d.job('t', { ...job, timeout: '1h' }), /"timeout" is an option of the task/],
    [{}, (d) => d.shell('t', {}, 'python3', 'load.py'), /more arguments/],
    [{}, (d) => d.shell('t', 'load --day {{ ds }}'), /\{\{ ds \}\} is an Airflow .* \$MILLRACE_DATE/],
    [{}, (d) => d.shell('t', ['load', '{{data_interval_end|ts}}']), /\$MILLRACE_END/],
    [{}, (d) => d.shell('t', { env: { A: '{{ var.value.a }}' } }, 'load'), /"secrets" or "env"/],
    [{}, (d) => d.sensor('t', 'test -e {{ macros.ds_add("2024-01-01", 1) }}'), /Airflow template/],
    [{}, (d) => d.shell('t', `{% if params['full'] %} all {% endif %}`), /\$MILLRACE_CONF/],
  ])('%j with %s is a mistake', (options, build, words) => {
    expect(mistakesOf(options, build)).toEqual([expect.stringMatching(words)]);
  });

  test.each([
    [{ on: { 'run.failed': ok, 'deadline.missed': ok } }, one],
    [{ skipDates: ['2024-01-01'], startPaused: false }, one],
    [{ defaults: { retries: 2 } }, (d) => d.task('t', { retryDelay: '1m' }, ok)],
    [{ defaults: { retryDelay: '1m' } }, (d) => [one(d), d.task('u', { retries: 1 }, ok)]],
    [{}, (d) => d.task('t', { after: [], rule: 'none_failed', retries: 0, retryDelay: '1m' }, ok)],
    [{}, (d) => d.shell('t', `docker ps --format '{{.ID}} {{ json .ds }} {{ range $ts := .Items }}'`)],
    [{}, (d) => d.shell('t', `jq '{a:{ts:.t}}' && awk '{{ ts = $1 }}' && dbt -s '{{ var("ds") }}'`)],
    [{}, (d) => d.shell('t', { literalBraces: true }, `render '{{ ds }}'`)],
  ])('%j with %s is none', (options, build) => {
    expect(mistakesOf(options, build)).toEqual([]);
  });
});

describe('simulate', () => {
  test("a task's own callback leaves the default one for another event in place", async () => {
    const heard = [];
    const hear = (who) => (event) => void heard.push(`${who} ${event.type}`);
    const defaults = { on: { 'task.failed': hear('default'), 'task.retrying': hear('default') } };
    const options = { retries: 1, verify: () => false, on: { 'task.retrying': hear('own') } };
    const sim = await simulate([dag('d', { defaults }, (d) => d.task('t', options, ok))], {
      now: '2024-01-01',
    });
    await sim.trigger('d');
    await sim.until('2024-01-02');
    expect(heard).toEqual(['own task.retrying', 'default task.failed']);
  });

  test.each([
    [{ stub: {} }, 'Did you mean "stubs"?'],
    [{ stubs: { t: 42 } }, 'Expected a function'],
    [{ slots: 0 }, 'above 0'],
    [{ config: { connections: { c: { type: 'own', match: /x/ } } } }, 'a RegExp'],
  ])('refuses %j', async (options, words) => {
    await expect(simulate([dag('d', one)], options)).rejects.toThrow(words);
  });

  test.each([
    ['clear', { id: 'r', task: 't' }, 'Did you mean "tasks"?'],
    ['cancel', { id: 'r', dryrun: true }, 'Did you mean "dryRun"?'],
    ['trigger', { conf: { id: Number('12345678901234567891') } }, 'too large to keep exactly'],
    ['trigger', { conf: { x: Infinity } }, 'at x, Infinity'],
    ['trigger', { conf: { x: JSON.parse('['.repeat(1e4) + ']'.repeat(1e4)) } }, '100 levels'],
  ])('refuses a bad option of %s (%#)', async (method, options, words) => {
    const sim = await simulate([dag('d', one)]);
    await expect(sim[method]('d', options)).rejects.toThrow(words);
    expect(await sim.runs('d')).toEqual([]);
  });

  test("tells a pool's mistake once, and takes a large rate", async () => {
    const wide = dag('d', { defaults: { pools: { api: 1 } } }, (d) => [...'abc'].map((id) => d.task(id, ok)));
    await expect(simulate([wide])).rejects.toThrow(/^d › a: pools: .* The same goes for 2 more tasks.$/);
    const config = { pools: { api: { rate: 1e6, per: '1d' } } };
    await expect(simulate([wide], { config })).resolves.toBeDefined();
  });
});

describe('DAGs that wait for each other', () => {
  const waiter = (id, awaits, { schedule = '@daily', wait, last } = {}) =>
    dag(id, { schedule }, (d) => {
      d.task('first', ok);
      d.wait('w', { after: 'first', ...awaits, ...wait });
      d.task('last', { after: ['first', 'w'], ...last }, ok);
    });

  test.each([
    ['as wholes', waiter('a', { dag: 'b' }), waiter('b', { dag: 'a' })],
    ['by task', waiter('a', { dag: 'b', task: 'last' }), waiter('b', { dag: 'a', task: 'last' })],
    ['hourly and daily', waiter('a', { dag: 'b' }, { schedule: '@hourly' }), waiter('b', { dag: 'a' })],
    ['in a ring', waiter('a', { dag: 'b' }), waiter('b', { dag: 'c' }), waiter('c', { dag: 'a' })],
  ])('are a mistake: %s', async (_, ...dags) => {
    await expect(simulate(dags)).rejects.toThrow(/wait for each other.*a\/w → b\/w/);
  });

  test.each([
    ['for an earlier task', waiter('b', { dag: 'a', task: 'first' })],
    ['in a shadow', waiter('b', { dag: 'a' }, { wait: { shadow: true } })],
    ['beside a rule that needs no wait', waiter('b', { dag: 'a' }, { last: { rule: 'one_success' } })],
  ])('run to their end: %s', async (_, b) => {
    const sim = await simulate([waiter('a', { dag: 'b', task: 'last' }), b], { now: '2024-01-02T12:00Z' });
    await sim.until('2024-01-02T13:00Z');
    expect([await sim.runs('a'), await sim.runs('b')]).toMatchObject([
      [{ state: 'success' }],
      [{ state: 'success' }],
    ]);
  });

  test('may take turns, if their intervals never end together', async () => {
    const dags = [
      waiter('a', { dag: 'b' }, { schedule: '0 6 * * *' }),
      waiter('b', { dag: 'a', match: 'time' }),
    ];
    await expect(simulate(dags)).resolves.toBeDefined();
  });
});
