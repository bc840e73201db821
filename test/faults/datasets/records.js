/** The little that this scenario needs from the table: runs, backfills, and the output of each task. */
import { closed } from '../reader/strict.js';
import { identify, reading } from '../reader/views.js';
import { keyOf } from './data.js';

const readRun = reading('runRecords', ({ dag, id, interval, status }) => ({
  dag,
  id,
  start: interval?.start,
  state: status.state,
}));
const readOutput = reading('taskRecords', ({ output }) => output?.json);
const readBackfill = reading('backfillRecords', ({ id, state }) => ({ id, state }));

export function createDatasetRecords() {
  const [runs, backfills, values] = [new Map(), new Map(), new Map()];
  const keyOfTask = ({ dag, run, task }) => keyOf({ dag, task, start: runs.get(`${dag}/${run}`).start ?? 0 });
  return {
    /** The latest output of each result. It stands for the data that the task has published. */
    values,
    keyOfTask,
    runs: () => [...runs.values()],
    backfills: () => [...backfills.values()],
    note(row) {
      const { kind, ref } = identify(row);
      if (kind === 'run') {
        const run = readRun(row);
        runs.set(`${run.dag}/${run.id}`, run);
      }
      if (kind === 'backfill') backfills.set(row.sort, readBackfill(row));
      const output = kind === 'task' && readOutput(row);
      if (output) values.set(keyOfTask(ref), JSON.parse(output));
      return { __proto__: closed, kind, key: `${row.partition} ${row.sort}` };
    },
    forget: () => undefined,
  };
}
