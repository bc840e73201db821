import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AIRFLOW, begin, FOLDER, linesOf } from './support.js';

/** In the form of Airflow's answers, where an item is a task instance of its own. */
function answerOf({ state, items, output }, expected) {
  if (!expected.items) return { state, ...(output !== undefined && !items && { output }) };
  const { total, ...counts } = items;
  const states = expected.items.map((item) => item.state);
  expect([total, counts]).toEqual([
    states.length,
    Object.fromEntries(states.map((one) => [one, states.filter((other) => other === one).length])),
  ]);
  return {
    items: expected.items.map((item, at) =>
      output ? { state: item.state, ...(output[at] !== null && { output: output[at] }) } : item,
    ),
  };
}

async function compare({ file, dag, date, state, tasks }, folder) {
  const sim = await begin(file, dag, { folder, now: `${date} 00:00:30` });
  await sim.pause(dag).catch(() => undefined);
  const { run: id } = await sim.trigger(dag, { date });
  await sim.later(60);
  const run = (await sim.runs(dag)).find((one) => one.run === id);
  // Airflow's answers leave out an output that holds the time of day.
  const answers = Object.entries(run.tasks).map(([task, ours]) => [task, answerOf(ours, tasks[task] ?? {})]);
  return [
    { state: run.state, tasks: Object.fromEntries(answers) },
    { state, tasks },
  ];
}

test.each(linesOf('test/airflow/answers.jsonl'))('$dag ends as it does in Airflow', async (line) => {
  const [ours, theirs] = await compare(line, FOLDER);
  expect(ours).toEqual(theirs);
});

test.each(linesOf('test/airflow/example-answers.jsonl'))(
  "Airflow's own $dag ends as it does there",
  async (line) => {
    const folder = [`${AIRFLOW}/example_dags`, `${AIRFLOW}/example_dags/standard`].find((one) =>
      existsSync(`${one}/${line.file}`),
    );
    const [ours, theirs] = await compare(line, folder);
    expect(ours).toMatchObject(theirs);
    expect(Object.keys(ours.tasks).sort()).toEqual(Object.keys(theirs.tasks).sort());
  },
);
