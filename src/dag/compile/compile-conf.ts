/** A conf's schema becomes JSON Schema, by which a request is judged where none of the author's code runs. */
import type * as z from 'zod';
import { messageOf } from '../../core/base/errors.ts';
import { limits, pastLimit } from '../../core/base/limits.ts';
import { describeField } from '../../core/conf/conf-error.ts';
import { withDefaults } from '../../core/conf/defaults.ts';
import { partsFor, type JsonSchema } from '../../core/conf/json-schema.ts';
import { mistakesIn } from '../conf-issues.ts';
import type { ConfSchema } from '../options.ts';
import { shown, type Report } from './read-options.ts';

/** What JSON Schema cannot say is left out of it. The author's schema applies that where the code runs. */
const LIBRARY_OPTIONS: Record<string, Record<string, unknown>> = {
  zod: { unrepresentable: 'any', override: loosen },
  valibot: { errorMode: 'ignore' },
};

const NOTES = ['default', 'title', 'description'];

/** zod describes a value as it is after coercing or tidying, which would refuse input that the author allows. */
function loosen({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod;
  const keepOnly = (kept: string[]): void => {
    for (const keyword of Object.keys(jsonSchema))
      if (![...NOTES, ...kept].includes(keyword)) Reflect.deleteProperty(jsonSchema, keyword);
  };
  const checks = (def.checks ?? []).map((check) => check._zod.def as { check: string; pattern?: RegExp });
  if (def.type === 'date' && !def.coerce)
    throw new Error('JSON has no dates. Use z.iso.date() or z.coerce.date() in place of z.date().');
  if (def.type === 'catch' || (def.type === 'pipe' && def.in._zod.def.type === 'transform')) keepOnly([]);
  else if ('coerce' in def && def.coerce && typeof jsonSchema.type === 'string')
    jsonSchema.type = [...new Set([jsonSchema.type, 'string', 'number', 'boolean'])];
  else if (
    checks.some(({ check, pattern }) => check === 'overwrite' || /[ims]/.test(pattern?.flags ?? '')) &&
    def.type === 'string'
  )
    keepOnly(['type']);
}

export function compileConf(given: unknown, isScheduled: boolean, report: Report): JsonSchema | undefined {
  if (given === undefined) return undefined;
  const standard = (Object(given) as Partial<ConfSchema>)['~standard'];
  if (!standard || !Reflect.has(standard, 'jsonSchema')) {
    report(
      standard
        ? 'conf: This schema gives no JSON Schema. Use zod 4.2 or later, or wrap it as its library says for Standard JSON Schema.'
        : `conf: Expected a schema, such as z.object({ region: z.string().default('eu') }), not ${shown(given)}.`,
    );
    return undefined;
  }
  const convert = (): string =>
    JSON.stringify(
      standard.jsonSchema.input({
        target: 'draft-2020-12',
        libraryOptions: LIBRARY_OPTIONS[standard.vendor],
      }),
    );
  try {
    const json = convert();
    const schema = JSON.parse(json) as JsonSchema;
    const excess = pastLimit(Buffer.byteLength(json), limits.confSchemaBytes, 'bytes of JSON Schema');
    if (excess) report(`conf: ${excess}`);
    else if (json !== convert())
      report(
        'conf: A default differs each time that it is made. Make the field optional, and work the value out in a task.',
      );
    else if (!allowsObjects(schema))
      report('conf: A conf is an object, so its schema must be one of an object.');
    else for (const mistake of defaultsMistakes(standard, schema, isScheduled)) report(mistake);
    return schema;
  } catch (error) {
    report(`conf: ${messageOf(error)}`);
    return undefined;
  }
}

function allowsObjects(schema: JsonSchema): boolean {
  return partsFor(schema, [schema], {}).every(({ type = 'object' }) => [type].flat().includes('object'));
}

/** Defaults must obey the schema, and a scheduled run has nothing else. */
function defaultsMistakes(
  standard: ConfSchema['~standard'],
  schema: JsonSchema,
  isScheduled: boolean,
): string[] {
  const defaults = withDefaults(schema, {}) as Record<string, unknown>;
  const missing = partsFor(schema, [schema], defaults)
    .flatMap(({ required = [] }) => required)
    .filter((name) => !Object.hasOwn(defaults, name));
  if (isScheduled && missing.length > 0)
    return missing.map(
      (name) =>
        `conf.${name}: It is required, and the schedule gives no conf. Give it a default, or make it optional.`,
    );
  const result = standard.validate(defaults);
  if (result instanceof Promise) {
    // Each try awaits the schema, and reports what it finds.
    result.catch(() => undefined);
    return [];
  }
  return mistakesIn(result.issues)
    .filter(({ path: [name] }) => isScheduled || (name !== undefined && Object.hasOwn(defaults, name)))
    .map(({ path, message }) =>
      describeField({ path, message: `The defaults do not pass the schema. ${message}` }),
    );
}
