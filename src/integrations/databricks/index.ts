export { databricks, type DatabricksOptions, type DatabricksResult } from './databricks.ts';
export type { DatabricksCluster, DatabricksRun } from './settings.ts';
