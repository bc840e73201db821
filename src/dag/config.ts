import type { ConnectionSpec } from '../core/graph/settings.ts';
import type { Callbacks, Tools } from './callbacks.ts';
import type { Duration } from './context.ts';

/** So many at once, or so many in any stretch of time. */
export type PoolConfig = { slots: number } | { rate: number; per: Duration };

/** An outside service. Its settings are data, which tasks read with `ctx.connection`. */
export interface ConnectionConfig extends ConnectionSpec {
  /** Throws if the connection does not work. The types `http`, `tcp`, `smtp` and `databricks` have a test already. */
  test?: (connection: ConnectionSpec, tools: Tools) => unknown;
}

export interface WorkersConfig {
  /** Workers that are never drained. Default: 0, which costs nothing when idle. */
  min?: number;
  /** Default: 4. With 0 there is no worker pool. */
  max?: number;
  /** Tasks at once on each. Default: 4. */
  slots?: number;
  /** The most workers that all backfills together may borrow beyond `max`. Default: 20. */
  lendable?: number;
  /** How far past `max` the pool may go after a deploy, while old workers finish their tasks. Default: as far as it takes. */
  surge?: number;
  /** How long a surplus worker stays idle before it leaves. Default: `2m`. */
  cooldown?: Duration;
  /** Use Fargate Spot, and on-demand when there is none. Default: false. */
  spot?: boolean;
}

/** What `millrace.config.ts` exports by default. */
export interface Config {
  /** For `millrace run` and `millrace dev`. */
  local?: {
    /** Tasks at once. Default: the number of cores, and at least 4. */
    slots?: number;
    /** The folder that `ctx.publish` writes under. Default: `data`. */
    data?: string;
  };
  /** The interpreter of Python tasks, or its virtual environment. `$MILLRACE_PYTHON` comes first. Default: `.venv`, or else `python3`. */
  python?: string;
  /** Limits that all DAGs and backfills share. */
  pools?: Readonly<Record<string, PoolConfig>>;
  /** The part of a pool, or of the shared slots, that backfills may fill. One task may always run. Default: 0.8. */
  backfillShare?: number;
  /** The worker pool on AWS. */
  workers?: WorkersConfig;
  connections?: Readonly<Record<string, ConnectionConfig>>;
  /** Datasets that come from outside. No task writes them, and a read of one never waits. */
  datasets?: Readonly<Record<string, { external: true }>>;
  /** What Airflow's `Variable.get` finds. Anything but text is given as JSON. They are not kept secret. */
  variables?: Readonly<Record<string, unknown>>;
  /** How long finished runs, their logs and events are kept, such as `90d`. At least a day. Default: for ever. */
  retention?: Duration;
  /** Callbacks for the events of every DAG, and of backfills and workers. */
  on?: Callbacks;
}

export function defineConfig(config: Config): Config {
  return config;
}
