import { expect, test } from 'vitest';
import { tasksOf } from '../support/project.js';
import { begin } from './support.js';

async function play(id) {
  const sim = await begin('waiting.py', [id, 'arrive'], { slots: 1 });
  await sim.trigger(id);
  await sim.later(20);
  const arrive = () => sim.trigger('arrive').then(() => sim.later(10));
  return { ...sim, arrive, states: async () => tasksOf((await sim.runs(id))[0]) };
}

test('sensors in either mode hold no slot, and a timeout is final', async () => {
  const sim = await play('sensors');
  expect(await sim.states()).toEqual({
    poke: 'waiting',
    reschedule: 'waiting',
    times_out: 'failed',
    gives_up: 'skipped',
  });
  expect((await sim.tasksOf('sensors')).times_out.tries).toBe(1);
  await sim.arrive();
  expect(await sim.states()).toMatchObject({ poke: 'success', reschedule: 'success' });
});

test('the checks of a sensor in the mode "poke" are one call: its timeout, XComs and first callback span them', async () => {
  const sim = await play('pokes');
  expect(await sim.states()).toEqual({
    counts: 'success',
    poke: 'failed',
    mapped: 'failed',
    reschedule: 'waiting',
  });
  const { counts, poke } = await sim.tasksOf('pokes');
  expect(counts.output).toBe('x');
  expect(poke.reason).toContain('AirflowTaskTimeout');
});

test('a deferred task holds no slot, and goes on as its trigger says', async () => {
  const sim = await play('deferred');
  expect(await sim.states()).toEqual({
    ...{ polls: 'waiting', tomorrow: 'waiting', naps: 'success', at_once: 'success' },
    ...{ raises: 'failed', times_out: 'failed', skips: 'skipped' },
  });
  await sim.arrive();
  const { polls, times_out } = await sim.tasksOf('deferred');
  expect(polls).toMatchObject({
    tries: 1,
    output: "[{'did': 'polls', 'span': datetime.timedelta(days=1)}, (1, 2), 1]",
  });
  expect(times_out.reason).toContain('Trigger timeout');
  expect((await sim.why('deferred', { task: 'tomorrow' })).reason).toMatch(/deferred, and waits for \d{4}-/);
});

test('a signal answers a question to a person', async () => {
  const sim = await play('questions');
  const reason = async () => (await sim.why('questions', { task: 'colour' })).reason;
  expect(await reason()).toContain(
    'It asks "Which?". Answer with "millrace signal questions colour --payload"',
  );
  await sim.signal('questions', 'colour', { payload: 'green' });
  await sim.signal('questions', 'approval', { payload: 'Reject' });
  await sim.later(2);
  expect(await reason()).toContain('does not choose among its options');
  await sim.signal('questions', 'colour', {
    payload: { chosen_options: ['blue'], params_input: { size: 2 } },
  });
  await sim.later(2);
  expect((await sim.tasksOf('questions')).colour.output).toMatchObject({
    chosen_options: ['blue'],
    params_input: { size: 2 },
  });
  expect(await sim.states()).toEqual({ colour: 'success', approval: 'success', ship: 'skipped' });

  const [{ run: id }] = await sim.runs('questions');
  await sim.clear('questions', { id, tasks: 'approval', downstream: true });
  await sim.later(1);
  expect((await sim.states()).approval).toBe('waiting');
  await sim.signal('questions', 'approval', { payload: 'Approve' });
  await sim.later(1);
  expect((await sim.states()).ship).toBe('success');
});
