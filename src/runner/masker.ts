const MASK = '***';
/** A line of a many-line secret is masked on its own from this length, so that a lone brace is not. */
const SHORTEST_LINE = 8;

/** The one exit for text that a task made: logs, errors and outputs all pass through it. */
export interface Masker {
  add(secret: string): void;
  text(text: string): string;
  /** Masks inside the strings of a JSON text, which stays valid. */
  json(json: string): string;
  /** Splits a stream's text into what is safe to let out, masked, and an end that may begin a secret. */
  split(text: string): [safe: string, held: string];
}

export function createMasker(): Masker {
  const forms = new Set<string>();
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

  return {
    add(secret) {
      if (forms.has(secret)) return;
      for (const form of formsOf(secret)) if (form.trim()) forms.add(form);
      const longestFirst = [...forms].sort((a, b) => b.length - a.length);
      if (forms.size > 0) pattern = new RegExp(longestFirst.map(literal).join('|'), 'g');
    },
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

/** A secret as it is, and as programs commonly print it. */
function formsOf(secret: string): string[] {
  const lines = secret.split(/\r?\n/).filter((line) => line.trim().length >= SHORTEST_LINE);
  const json = JSON.stringify(secret).slice(1, -1);
  return [
    secret,
    secret.trim(),
    ...lines.map((line) => line.trim()),
    json,
    // Python's json.dumps escapes all that is not ASCII.
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    secret.replaceAll('\\', '\\\\'),
    encodeURIComponent(secret),
    new URLSearchParams({ '': secret }).toString().slice(1),
    Buffer.from(secret).toString('base64'),
  ];
}

function literal(form: string): string {
  return form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
