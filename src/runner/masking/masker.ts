import { formsOf } from './secret-forms.ts';

const MASK = '***';
/** A shorter one is a dummy for an emulator, such as "test". */
const SHORTEST_KEY = 20;

/** The one exit for text that a task made: logs, errors and outputs all pass through it. */
export interface Masker {
  add(secret: string): void;
  text(text: string): string;
  /** Masks inside the strings of a JSON text, which stays valid. */
  json(json: string): string;
  /** Splits a stream's text into what is safe to let out, masked, and an end that may begin a secret. */
  split(text: string): [safe: string, held: string];
}

/** It begins with the key that Lambda puts in the environment, where a mere `env` would show it to every viewer of logs. */
export function createMasker(): Masker {
  const forms = new Set<string>();
  const secrets = new Set<string>();
  let pattern: RegExp | undefined;

  const text = (plain: string): string => (pattern ? plain.replace(pattern, MASK) : plain);

  function maskValue(_key: string, value: unknown): unknown {
    if (typeof value === 'string') return text(value);
    if (typeof value === 'number') return forms.has(String(value)) ? MASK : value;
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [text(key), inner]));
  }

  function startOfUnfinishedSecret(plain: string): number {
    let cut = plain.length;
    for (const form of forms) {
      let at = plain.indexOf(form.charAt(0), plain.length - form.length + 1);
      while (at >= 0 && !form.startsWith(plain.slice(at))) at = plain.indexOf(form.charAt(0), at + 1);
      if (at >= 0) cut = Math.min(cut, at);
    }
    return cut;
  }

  function add(secret: string): void {
    if (secrets.has(secret)) return;
    secrets.add(secret);
    for (const form of formsOf(secret)) if (form.trim()) forms.add(form);
    const longestFirst = [...forms].sort((a, b) => b.length - a.length);
    if (forms.size > 0) pattern = new RegExp(longestFirst.map(literal).join('|'), 'g');
  }

  const { AWS_SECRET_ACCESS_KEY: ownKey = '' } = process.env;
  if (ownKey.length >= SHORTEST_KEY) add(ownKey);
  return {
    add,
    text,
    json: (json) => (pattern ? JSON.stringify(JSON.parse(json, maskValue)) : json),
    split(plain) {
      if (!pattern) return [plain, ''];
      let cut = startOfUnfinishedSecret(plain);
      for (const { index, 0: match } of plain.matchAll(pattern)) {
        if (index < cut) cut = Math.max(cut, index + match.length);
      }
      return [text(plain.slice(0, cut)), plain.slice(cut)];
    },
  };
}

function literal(form: string): string {
  return form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
