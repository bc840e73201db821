/** The Variables that Airflow's tasks have set. One that was deleted keeps its record, with no value. */
import { partitions } from '../store/keys.ts';
import { storeOf } from '../store/store.ts';

export const variableRecords = storeOf<string, { value?: string }>((name) => ({
  partition: partitions.variables,
  sort: name,
}));
