export { type Config, defineConfig } from './dag/config.ts';
export type { Context, Duration, Interval, Skip } from './dag/context.ts';
export { dag, type DagBuilder } from './dag/dag.ts';
export type { Dag } from './dag/definition.ts';
export type { Handle, Json } from './dag/handle.ts';
export { intervals } from './dag/intervals.ts';
export type { DagOptions, Rule, ShellOptions, TaskDefaults, TaskOptions } from './dag/options.ts';
