/** Values on their way into an Athena query, and out of it. */
import type { ResultSet } from '@aws-sdk/client-athena';
import { InputError } from '../../core/base/errors.ts';
import { enforceLimit } from '../../core/base/limits.ts';

const PARAMETER_CHARACTERS = 1024;
const INTEGERS = ['tinyint', 'smallint', 'integer', 'int', 'bigint'];
const FLOATS = ['float', 'real', 'double'];

export type AthenaParameter = string | number | bigint | boolean | Date | null;
export type AthenaRow = Record<string, string | number | boolean | null>;

/** Athena reads each parameter as SQL, where a bare 2024-03-05 is a subtraction. */
export function literalsOf(parameters: readonly unknown[]): string[] {
  return Array.from(parameters, (value, at) => {
    const literal = literalOf(value);
    if (literal === undefined)
      throw new InputError(
        `athena: parameters[${at}] must be a string, a finite number, a BigInt, a boolean, a valid Date or null.`,
      );
    enforceLimit(
      literal.length,
      PARAMETER_CHARACTERS,
      `characters in parameters[${at}]`,
      'Athena takes no more.',
    );
    return literal;
  });
}

function literalOf(value: unknown): string | undefined {
  if (value === null) return 'NULL';
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  if (typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? String(value) : undefined;
  if (!(value instanceof Date) || Number.isNaN(value.getTime())) return undefined;
  return `CAST('${value.toISOString().replace('T', ' ').replace('Z', '')}' AS TIMESTAMP)`;
}

export function rowsOf({ Rows = [], ResultSetMetadata }: ResultSet): AthenaRow[] {
  const columns = ResultSetMetadata?.ColumnInfo ?? [];
  const labels = columns.map(({ Name = '' }) => Name);
  const names = distinct(labels);
  const cells = Rows.map(({ Data = [] }) => Data.map(({ VarCharValue }) => VarCharValue));
  // A SELECT begins with a row of its columns' names, and a statement such as SHOW does not.
  const hasHeader = labels.every((label, at) => cells[0]?.[at] === label);
  return cells
    .slice(hasHeader ? 1 : 0)
    .map((row) => Object.fromEntries(names.map((name, at) => [name, valueOf(row[at], columns[at]?.Type)])));
}

/** A join can give two columns one name. The second is then `id_2`. */
function distinct(labels: readonly string[]): string[] {
  const names: string[] = [];
  for (const label of labels) {
    let name = label;
    for (let n = 2; names.includes(name) || (name !== label && labels.includes(name)); n++)
      name = `${label}_${n}`;
    names.push(name);
  }
  return names;
}

/** Athena sends every value as text. It stays text unless JSON can hold it exactly. */
function valueOf(text: string | undefined, type = ''): AthenaRow[string] {
  if (text === undefined) return null;
  if (type === 'boolean') return text === 'true';
  const number = Number(text);
  const isExact = INTEGERS.includes(type)
    ? Number.isSafeInteger(number)
    : FLOATS.includes(type) && Number.isFinite(number);
  return isExact ? number : text;
}
