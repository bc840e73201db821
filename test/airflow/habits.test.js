import { expect, test } from 'vitest';
import { tasksOf } from '../support/project.js';
import { begin } from './support.js';

const config = {
  variables: { region: 'eu' },
  connections: { mail: { type: 'smtp', host: 'localhost', from: 'millrace@example.com' } },
};

async function play(ids, conf) {
  const [id] = [ids].flat();
  const sim = await begin('habits.py', ids, { config });
  await sim.trigger(id, { conf });
  await sim.later(5);
  return { ...sim, outputs: async (dag = id) => tasksOf((await sim.runs(dag))[0], 'output') };
}

test('a function in another interpreter that has Airflow reads and sets Variables', async () => {
  expect(await (await play('elsewhere')).outputs()).toEqual({ reads: [['eu', 'none']], seen: 'region' });
});

test("each of a run's callbacks is called once, with Airflow's reason, though one of them raises", async () => {
  const emails = await (await play('told')).emails();
  expect(emails.map(({ subject }) => subject)).toEqual(['t10 timed_out', 't10 timed_out']);
});

test("what only looks like Airflow 2's spelling, or like its database, is not refused", async () => {
  expect(await (await play('lookalikes')).outputs()).toEqual({
    shim: ['given', 'ours'],
    raw: '{{ prev_ds }}',
  });
});

test('dates that all tasks have from default_args bound the schedule', async () => {
  const sim = await begin('habits.py', ['by_cron', 'by_delta'], { config });
  await sim.later(5);
  const days = async (dag) => (await sim.runs(dag)).map(({ tasks }) => tasks.day.output).sort();
  expect(await days('by_cron')).toEqual(['2024-03-02', '2024-03-03', '2024-03-04']);
  expect(await days('by_delta')).toEqual(['2024-03-03']);
});

test("an asset's name may hold what a dataset's may not", async () => {
  expect(await (await play(['writes_files', 'reads_files'])).outputs('reads_files')).toEqual({
    read: { rows: 2 },
  });
});

test("a param's pattern means what it does in Python, and its value may be infinite", async () => {
  expect(await (await play('patterns', { flagged: 'A', word: 'é' })).outputs()).toEqual({
    show: ['A', 'é', 'inf'],
  });
  expect((await (await play('patterns', { flagged: 'b' })).tasksOf('patterns')).show.state).toBe('failed');
  await expect(play('patterns', { digits: 'x' })).rejects.toThrow(/digits/);
});
