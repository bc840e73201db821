import { z } from 'zod';
import type { Config } from '../config.ts';
import { readOptions, type Report, wholeNumber } from './read-options.ts';
import { text } from './shapes.ts';
import { limits } from '../../core/limits.ts';

const configShape = { local: z.unknown() } satisfies Record<keyof Config, z.ZodType>;
const localShape = { slots: wholeNumber(1, limits.slots), data: text };

export function compileConfig(given: unknown, report: Report): Config {
  const { local = {} } = readOptions(configShape, given, report);
  return { local: readOptions(localShape, local, report, 'local.') };
}
