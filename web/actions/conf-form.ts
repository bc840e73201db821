/** The inputs that a conf's JSON Schema asks for, and the JSON that their text makes. */
import type { Graph } from '../api/types.ts';

interface Property {
  type?: string | string[];
  enum?: unknown[];
  default?: unknown;
  /** An Airflow param's own value is given so. */
  examples?: unknown[];
  title?: string;
  description?: string;
  format?: string;
}

export interface ConfInput extends Property {
  name: string;
  required: boolean;
  /** `choice` and `json` hold JSON text. */
  kind: 'text' | 'number' | 'choice' | 'json';
}

/** None for a schema that is more than a list of fields. */
export function inputsOf(schema: Graph['conf'] = {}): ConfInput[] {
  const { properties = {}, required = [] } = schema as {
    properties?: Record<string, Property>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, property]) => {
    const [type] = [property.type].flat();
    const choices = property.enum ?? (type === 'boolean' ? [true, false] : undefined);
    const kind = choices
      ? 'choice'
      : type === 'string'
        ? 'text'
        : type === 'number' || type === 'integer'
          ? 'number'
          : 'json';
    return { ...property, name, enum: choices, kind, required: required.includes(name) };
  });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Numbers stay as they were typed. What is not JSON is sent as a string, for the server to judge. */
export function jsonOf(inputs: readonly ConfInput[], texts: ReadonlyMap<string, string>): string {
  const members = inputs.flatMap(({ name, kind }) => {
    const text = texts.get(name) ?? '';
    if (text.trim() === '') return [];
    return `${JSON.stringify(name)}: ${kind !== 'text' && isJson(text) ? text.trim() : JSON.stringify(text)}`;
  });
  return members.length > 0 ? `{${members.join(', ')}}` : '';
}

/** The text of each input, or undefined if the inputs cannot hold all that the JSON says. */
export function textsOf(inputs: readonly ConfInput[], json: string): Map<string, string> | undefined {
  if (json.trim() === '') return new Map();
  if (!isJson(json)) return undefined;
  const kinds = new Map(inputs.map(({ name, kind }) => [name, kind]));
  const texts = new Map(
    Object.entries((JSON.parse(json) ?? {}) as object).map(([name, value]) => [
      name,
      kinds.get(name) === 'text' ? String(value) : JSON.stringify(value),
    ]),
  );
  // Parsing may round a number or drop a key. Neither has happened if the JSON made anew has the same characters, in any order.
  const sorted = (text: string): string => Array.from(text.replace(/\s/g, '')).sort().join('');
  return sorted(jsonOf(inputs, texts) || '{}') === sorted(json) ? texts : undefined;
}
