/** The usual views, and the output of each task. */
import { createRecords } from '../reader/records.js';
import { isAction, reading } from '../reader/views.js';
import { firstIdOf } from '../renames.js';
import { keyOf } from './data.js';

const readOutput = reading('taskRecords', ({ output }) => output?.json);

export function createDatasetRecords(clock) {
  const others = createRecords(clock);
  const values = new Map();
  const keyOfTask = ({ dag, run, task }) =>
    keyOf({ dag, task: firstIdOf(task), start: others.run(dag, run).interval?.start ?? 0 });
  return {
    ...others,
    /** The latest output of each result, as JSON. It stands for the data that the task has published. */
    values,
    keyOfTask,
    runOf: ({ dag, start }) => others.runs(dag).find(({ interval }) => interval.start === start),
    note(row, process) {
      const write = others.note(row, process);
      const { kind, ref } = write;
      const output = kind === 'task' && !isAction(ref) && !ref.run.includes(':') && readOutput(row);
      if (output) values.set(keyOfTask(ref), output);
      return write;
    },
  };
}
