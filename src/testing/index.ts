export type { DagView } from '../replies/dags.ts';
export type { RunView, TaskView } from '../replies/runs.ts';
export { simulate, type SimulateOptions, type Simulation } from './simulate.ts';
export { airflowDags, type AirflowOptions } from './airflow-dags.ts';
