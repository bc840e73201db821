/** A project's config as data: all that the engine knows of it. */
import { normalId } from '../base/ids.ts';
import { limits } from '../base/limits.ts';
import type { EventType } from './events.ts';
import type { MailUse } from './mail.ts';

/** At most `size` at once or, with `per`, in any stretch of that many milliseconds. */
export interface PoolSpec {
  size: number;
  per?: number;
}

export interface ConnectionSpec {
  type: string;
  host?: string;
  /** The name of a secret, never its value. */
  secret?: string;
  [setting: string]: unknown;
}

export interface WorkerSettings {
  min: number;
  max: number;
  slots: number;
  /** The most workers that all backfills together may borrow beyond `max`. */
  lendable: number;
  /** How far past `max` the pool may go after a deploy, while old workers finish their tasks. */
  surge: number;
  /** How long a surplus worker stays idle before it leaves. */
  cooldown: number;
  spot: boolean;
}

export interface Settings {
  local: { slots?: number; data: string };
  /** The interpreter of Python tasks. */
  python?: string;
  pools: Record<string, PoolSpec>;
  /** The part of a pool, or of the shared slots, that backfills may fill. */
  backfillShare: number;
  workers: WorkerSettings;
  connections: Record<string, ConnectionSpec>;
  /** Airflow's Variables. */
  variables?: Record<string, string>;
  /** The datasets that come from outside, and that no task writes. */
  datasets?: Record<string, { external: true }>;
  /** How long finished history is kept. With none, it is kept for ever. */
  retention?: number;
  /** The types that the config has callbacks for. */
  on: EventType[];
  /** On a stack with several projects, `on` has the types of them all, and this has those of each. */
  onByProject?: Record<string, EventType[]>;
  /** The config's `email()` callbacks. */
  mail?: MailUse[];
}

export const defaultSettings: Settings = {
  local: { data: 'data' },
  pools: {},
  backfillShare: 0.8,
  // A new account may run 6 vCPUs on Fargate.
  workers: { min: 0, max: 4, slots: 4, lendable: 20, surge: limits.workers, cooldown: 120_000, spot: false },
  connections: {},
  on: [],
};

export function isExternal({ datasets = {} }: Settings, dataset: string): boolean {
  return Object.keys(datasets).some((name) => normalId(name) === dataset);
}

/** A pool that no config declares, as its size is in its name. No pool of a config has such a name. */
export function sizedPool(name: string, size: number): string {
  return `${name}:${size}`;
}

export function poolNamed(pools: Settings['pools'], name: string): PoolSpec | undefined {
  const [, size] = /:(\d+)$/.exec(name) ?? [];
  return size ? { size: Number(size) } : Object.hasOwn(pools, name) ? pools[name] : undefined;
}

/** JSON text. */
export function connectionIn({ connections }: Settings, name: string): string | undefined {
  return Object.hasOwn(connections, name) ? JSON.stringify(connections[name]) : undefined;
}

export function variableIn({ variables = {} }: Settings, name: string): string | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}
