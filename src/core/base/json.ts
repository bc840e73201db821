/** The one rule for JSON that comes from users: it arrives as it was written, or it is refused. */
import { InputError, messageOf } from './errors.ts';
import { enforceLimit, limits } from './limits.ts';
import { clip, withCommas } from './words.ts';

/** The keys and indexes that lead to a value. */
export type JsonPath = (string | number)[];

const STRETCH = 4096;
const TOO_DEEP = `is nested more than ${limits.jsonDepth} levels deep, which is the limit. Flatten it, or pass the name of a file.`;

/** `what` names the text in a refusal. `wrappers` are outer levels that do not count towards the depth. */
export function readJson(text: string, what: string, wrappers = 0): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new InputError(
      `${what} is not JSON: ${messageOf(error)}. Use straight double quotes, and no comment, trailing comma or NaN: {"region": "eu"}.`,
    );
  }
  requireExactJson(text, what, wrappers);
  return value;
}

/** Refuses well-formed JSON that parsing would change: by rounding a number, or by dropping a repeated key. */
export function requireExactJson(json: string, what: string, wrappers = 0): void {
  const path: JsonPath = [];
  const keysSeen: (Set<string> | undefined)[] = [];
  let previous = '';
  for (const token of tokensOf(json)) {
    const keys = keysSeen.at(-1);
    if (token === '{' || token === '[') {
      if (path.push(0) > limits.jsonDepth + wrappers) throw new InputError(`${what} ${TOO_DEEP}`);
      keysSeen.push(token === '{' ? new Set() : undefined);
    } else if (token === '}' || token === ']') {
      path.pop();
      keysSeen.pop();
    } else if (token === ',') {
      if (!keys) path.push(Number(path.pop()) + 1);
    } else if (keys && (previous === '{' || previous === ',')) {
      const key = JSON.parse(token) as string;
      path[path.length - 1] = key;
      if (keys.has(key)) throw new InputError(`${what} gives ${pathText(path)} twice. Keep one of them.`);
      keys.add(key);
    } else if (/^[-\d]/.test(token) && !isExactNumber(token)) {
      const fault = Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER ? 'too large' : 'too precise';
      throw new InputError(
        `${what} holds ${clip(token, 60)}${atPath(path)}, ${fault} to keep exactly. Write it as a string: "${clip(token, 60)}".`,
      );
    }
    previous = token;
  }
}

/** One pattern for a whole string would overflow the stack on millions of escapes. */
function* tokensOf(json: string): Generator<string> {
  const starts = /-?\d[\d.eE+-]*|["{}[\],:]/g;
  for (let found; (found = starts.exec(json));) {
    if (found[0] === '"') {
      let end = starts.lastIndex;
      while (end < json.length && json[end] !== '"') end += json[end] === '\\' ? 2 : 1;
      starts.lastIndex = end + 1;
    }
    yield json.slice(found.index, starts.lastIndex);
  }
}

/** Whether a number, once read and written again, is the same number, and is still an integer if it was one. */
export function isExactNumber(typed: string): boolean {
  const number = Number(typed);
  const written = String(number);
  if (written === typed) return true;
  if (!Number.isFinite(number) || /^-?[1-9]\d*$/.test(typed)) return false;
  return significantDigits(written) === significantDigits(typed);
}

/** Reading picks the nearest number, so two spellings with the same digits also have the same exponent. */
function significantDigits(number: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/\.|e.*/gi, ''))?.[0] ?? '';
}

/**
 * A value as JSON text. What JSON would empty, drop or turn into null is refused. As everywhere in JavaScript, a
 * property that is undefined is left out, and an object with `toJSON`, such as a Date, becomes what that returns.
 */
export function writeJson(value: unknown, what: string): string | undefined {
  const holders: unknown[] = [];
  const path: JsonPath = [];
  let characters = 0;

  function writeAt(step: string | number, given: unknown): string {
    path.push(step);
    const before = characters;
    const text = write(given);
    characters = before + text.length + (typeof step === 'string' ? step.length : 0) + 1;
    path.pop();
    return text;
  }

  /** Joined a stretch at a time, as millions of short strings take many times the memory of their text. */
  function writeList(list: readonly unknown[]): string {
    const stretches: string[] = [];
    for (let from = 0; from < list.length; from += STRETCH)
      stretches.push(
        Array.from(list.slice(from, from + STRETCH), (inner, at) => writeAt(from + at, inner ?? null)).join(),
      );
    return `[${stretches.join()}]`;
  }

  function write(given: unknown): string {
    // A huge value is refused before all of it is written out, which could take more memory than there is.
    if (characters > limits.outputBytes)
      throw new InputError(
        `${what} is past the limit of ${withCommas(limits.outputBytes)} bytes for any value. Put the data in a file, and pass the file's name.`,
      );
    const item = hasToJson(given) ? given.toJSON() : given;
    const misfit = holders.includes(item)
      ? 'itself, which JSON cannot hold. Leave that part out.'
      : whyNotJson(given, item);
    if (misfit) throw new InputError(`${what} holds${path.length > 0 ? `,${atPath(path)},` : ''} ${misfit}`);
    if (typeof item !== 'object' || item === null) return Object.is(item, -0) ? '-0' : JSON.stringify(item);
    if (holders.push(item) > limits.jsonDepth) throw new InputError(`${what} ${TOO_DEEP}`);
    const text = Array.isArray(item)
      ? writeList(item)
      : `{${Object.entries(item)
          .filter(([, inner]) => inner !== undefined)
          .map(([key, inner]) => `${JSON.stringify(key)}:${writeAt(key, inner)}`)
          .join()}}`;
    holders.pop();
    return text;
  }

  return value === undefined ? undefined : write(value);
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof value === 'object' && typeof (value as { toJSON?: unknown } | null)?.toJSON === 'function';
}

/** `item` is what the `toJSON` of `given` made of it, if it has one. */
function whyNotJson(given: unknown, item: unknown): string | undefined {
  const refuse = (name: string, fix: string): string => `${name}, which JSON cannot hold. ${fix}`;
  if (item === null) return given === null ? undefined : refuse(`an invalid ${classOf(given)}`, 'Use null.');
  if (given instanceof Error) return refuse('an Error', 'Throw it, or use its message.');
  if (ArrayBuffer.isView(given)) return refuse('bytes', 'Use text, or the name of a file.');
  if (item === undefined) return refuse('undefined', 'Use null.');
  if (typeof item === 'bigint') return refuse('a BigInt', 'Wrap it in Number() or String().');
  if (typeof item === 'number') return Number.isFinite(item) ? undefined : refuse(String(item), 'Use null.');
  if (item instanceof Promise) return 'a promise. Await it.';
  if (item instanceof Map || item instanceof Set) return refuse('a Map or a Set', 'Use an array.');
  if (typeof item === 'string' || typeof item === 'boolean') return undefined;
  if (Array.isArray(item)) {
    // Listing the keys would make a string of every index.
    if (Object.values(item).length === item.length && !item.includes(undefined)) return undefined;
    const last = Object.keys(item).at(-1) ?? '0';
    return /^\d+$/.test(last) ? undefined : refuse(`an array with the property "${last}"`, 'Use [...array].');
  }
  const prototype = Object.getPrototypeOf(item) as object | null;
  if (prototype === null || Object.getPrototypeOf(prototype) === null) {
    const [symbol] = Object.getOwnPropertySymbols({ ...item });
    return (
      symbol && refuse(`an object with the key ${symbol.toString()}`, 'Use the properties that you need.')
    );
  }
  // An instance would lose its methods, its getters and its private fields.
  const kind = classOf(item);
  return refuse(`${/^[AEIO]/i.test(kind) ? 'an' : 'a'} ${kind}`, 'Use text, or a plain object.');
}

function classOf(value: unknown): string {
  const name = (value as { constructor?: { name?: string } }).constructor?.name ?? '';
  return name === '' || name === 'Object' ? 'object with a prototype' : name;
}

/** ` at orders[2].id`, or nothing for the whole value. */
export function atPath(path: JsonPath): string {
  return path.length > 0 ? ` at ${pathText(path)}` : '';
}

/** `orders[2].id` */
function pathText(path: JsonPath): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[\p{L}_][\p{L}\d_]*$/u.test(step)
      ? `.${step}`
      : `[${JSON.stringify(step)}]`,
  );
  return clip(steps.join('').replace(/^\./, ''), 200);
}

/** Whether two values would be stored alike. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function confJson(conf: unknown): string | undefined {
  if (conf === undefined) return undefined;
  if (typeof conf !== 'object' || conf === null || Array.isArray(conf)) {
    throw new InputError('conf must be a JSON object, such as {"region": "eu"}.');
  }
  const json = writeJson(conf, 'conf') ?? '';
  enforceLimit(
    Buffer.byteLength(json),
    limits.confBytes,
    'bytes of conf',
    'Pass the name of a file instead.',
  );
  return json;
}
