import { checking } from '../../core/base/errors.ts';
import { confJson } from '../../core/base/json.ts';
import type { JsonSchema } from '../../core/conf/json-schema.ts';

let validator: Promise<(schema: JsonSchema, given: unknown) => unknown> | undefined;

/**
 * Whatever asks for a run passes its conf through here. Resolves to the JSON to store, with its defaults
 * filled in, or to undefined if there is neither a conf nor a schema. Throws an `InputError` for a bad one.
 */
export async function acceptConf(
  { conf: schema }: { conf?: JsonSchema },
  given: unknown,
): Promise<string | undefined> {
  const json = checking('conf', () => confJson(given));
  if (!schema) return json;
  validator ??= import('../../core/conf/validate.ts').then(({ validConf }) => validConf);
  const validate = await validator;
  return checking('conf', () => confJson(validate(schema, JSON.parse(json ?? '{}'))));
}
