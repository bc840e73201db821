export type { DagView } from '../engine/queries/dag-view.ts';
export type { RunView, TaskView } from '../engine/queries/run-view.ts';
export { simulate, type SimulateOptions, type Simulation } from './simulate.ts';
