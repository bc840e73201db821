import { mapValues } from 'es-toolkit';
import * as z from 'zod';
import { datasetNameMistake, idMistake } from '../../core/base/ids.ts';
import { writeJson } from '../../core/base/json.ts';
import { limits } from '../../core/base/limits.ts';
import {
  defaultSettings,
  type ConnectionSpec,
  type PoolSpec,
  type Settings,
} from '../../core/graph/settings.ts';
import { SHORTEST_RETENTION } from '../../core/schedule/retention.ts';
import type { Config, WorkersConfig } from '../config.ts';
import { findSecrets } from './find-secrets.ts';
import { routeMistakes } from './mail-mistakes.ts';
import { mailUsesIn } from './mail-uses.ts';
import {
  expected,
  isRecord,
  parsedBy,
  readOptions,
  shown,
  wholeNumber,
  type Report,
} from './read-options.ts';
import { callbacks, duration, flag, positive, text, timeLimit } from './value-shapes.ts';

const configShape = {
  local: z.unknown(),
  python: text.trim().min(1, 'Name a program or a virtual environment, or leave it out.'),
  pools: z.unknown(),
  backfillShare: z.custom<number>(
    (value) => typeof value === 'number' && value > 0 && value <= 1,
    expected('a fraction, such as 0.8'),
  ),
  workers: z.unknown(),
  connections: z.unknown(),
  datasets: z.unknown(),
  variables: parsedBy(z.record(z.string(), z.unknown(), expected('{ name: value }')), (given) =>
    mapValues(given, (value, name) =>
      typeof value === 'string' ? value : (writeJson(value, `"${name}"`) ?? 'null'),
    ),
  ),
  retention: duration.refine(
    (ms) => ms >= SHORTEST_RETENTION,
    'It must be at least a day. Leave it out to keep everything.',
  ),
  on: callbacks,
} satisfies Record<keyof Config, z.ZodType>;
const localShape = { slots: wholeNumber(1, limits.slots), data: text };
const poolShape = { slots: positive, rate: positive, per: timeLimit };
const workersShape = {
  min: wholeNumber(0, limits.workers),
  max: wholeNumber(0, limits.workers),
  slots: wholeNumber(1, limits.slots),
  lendable: wholeNumber(0, limits.workers),
  surge: wholeNumber(0, limits.workers),
  cooldown: duration,
  spot: flag,
} satisfies Record<keyof WorkersConfig, z.ZodType>;

const asJson = parsedBy(z.unknown(), (value) => JSON.parse(writeJson(value, 'It') ?? '{}') as unknown);

export function compileConfig(given: unknown, report: Report): Settings {
  const options = readOptions(configShape, given, report);
  const own = readOptions(workersShape, options.workers ?? {}, report, 'workers.');
  const workers = {
    ...defaultSettings.workers,
    max: Math.max(defaultSettings.workers.max, own.min ?? 0),
    ...own,
  };
  if (workers.min > workers.max)
    report(`workers: min is ${workers.min}, which is more than max, ${workers.max}.`);
  const connections = named('connections', options.connections, readConnection, report);
  const mail = mailUsesIn([given]);
  for (const mistake of routeMistakes(mail, connections)) report(mistake);
  if (mailUsesIn([given], /^worker/)?.some(({ toOwner }) => toOwner))
    report('email() needs "to" for the events of workers, which belong to no DAG and so have no owner.');
  return {
    local: { ...defaultSettings.local, ...readOptions(localShape, options.local ?? {}, report, 'local.') },
    python: options.python,
    variables: options.variables,
    pools: named('pools', options.pools, readPool, report),
    backfillShare: options.backfillShare ?? defaultSettings.backfillShare,
    workers,
    connections,
    datasets:
      options.datasets === undefined
        ? undefined
        : named('datasets', options.datasets, readDataset, report, datasetNameMistake),
    retention: options.retention,
    on: options.on ?? [],
    mail,
  };
}

function named<Item>(
  option: string,
  given: unknown,
  read: (item: unknown, path: string, report: Report) => Item,
  report: Report,
  nameMistake = idMistake,
): Record<string, Item> {
  if (given !== undefined && !isRecord(given))
    report(`${option} must be an object, by name, not ${shown(given)}.`);
  return Object.fromEntries(
    Object.entries(isRecord(given) ? given : {}).map(([name, item]) => {
      const mistake = nameMistake(name);
      if (mistake) report(`${option}: ${mistake}`);
      return [name, read(item, `${option}.${name}`, report)];
    }),
  );
}

function readPool(given: unknown, path: string, report: Report): PoolSpec {
  const { slots, rate, per } = readOptions(poolShape, given, report, `${path}.`);
  const keys = Object.keys(isRecord(given) ? given : {})
    .sort()
    .join();
  if (keys !== 'slots' && keys !== 'per,rate')
    report(`${path}: Write { slots: 8 }, or { rate: 200, per: '1m' }.`);
  return { size: slots ?? rate ?? 1, per };
}

function readDataset(given: unknown, path: string, report: Report): { external: true } {
  if (!readOptions({ external: flag }, given, report, `${path}.`).external)
    report(`${path}: Write { external: true }. A dataset that a task writes needs no entry here.`);
  return { external: true };
}

function readConnection(given: unknown, path: string, report: Report): ConnectionSpec {
  const { test, ...settings } = isRecord(given) ? given : {};
  if (typeof settings.type !== 'string') report(`${path}: It needs a type, such as "http".`);
  if (test !== undefined && typeof test !== 'function')
    report(`${path}.test: Expected a function, not ${shown(test)}.`);
  const read = asJson.safeParse(settings);
  for (const { message } of read.error?.issues ?? []) report(`${path}: ${message}`);
  for (const place of findSecrets(read.data, path)) {
    report(
      `${place}: A connection's settings are not kept secret. Store it as a secret, and give that one's name in "secret".`,
    );
  }
  for (const name of ['host', 'secret']) {
    if (typeof (settings[name] ?? '') !== 'string')
      report(`${path}.${name}: It cannot be ${shown(settings[name])}.`);
  }
  return (read.data ?? {}) as ConnectionSpec;
}
