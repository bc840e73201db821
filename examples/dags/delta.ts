import { dag } from 'millrace';
import { databricks } from 'millrace/databricks';

/** It needs a Databricks workspace, so it starts paused. `examples/notebooks/replace_partition.py` is its notebook. */
export default dag(
  'delta_prices',
  {
    description: "Replaces each day's partition of a Delta table, on the cheapest spot cluster.",
    schedule: '0 2 * * *',
    catchup: 'latest',
    startPaused: true,
  },
  (d) => {
    const run = databricks(
      {
        connection: 'lakehouse',
        notebook: '/Shared/millrace/replace_partition',
        parameters: { source: 'main.raw.trades', target: 'main.gold.daily_prices' },
        cluster: { spark_version: '16.4.x-scala2.12', node_type_id: 'r5.xlarge', num_workers: 8 },
      },
      { nodePool: 'nodes' },
    );
    d.job('replace_partition', { retries: 1 }, run);
  },
);
