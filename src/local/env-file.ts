/**
 * Reads a `.env`. The usual parsers guess in silence at a line that is unclear, and a secret that is
 * slightly wrong is hard to find, as it is never shown. A mistake here never quotes a value either.
 */

export interface Setting {
  name: string;
  line: number;
  value: string;
  /** Why the value cannot be trusted. */
  mistake?: string;
}

export interface EnvFile {
  settings: Setting[];
  /** The numbers of the lines that are neither a setting, a comment nor empty. */
  strayLines: number[];
}

type Reading = Pick<Setting, 'value' | 'mistake'> & { moreLines?: number };

const SETTING = /^\s*(?:export\s+)?([\w./-]+)\s*(?:=|:(?=\s))(.*)$/s;
const IDLE = /^\s*(?:#.*)?$/s;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)/s;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r' };
const REFERENCE = /(?<!\\)\$\{\w+(?::?-[^}]*)?\}/;

export function parseEnvFile(text: string): EnvFile {
  const lines = text.split(/\r\n|\r|\n/);
  const whole = lines.join('\n');
  let end = -1;
  const lineEnds = lines.map((line) => (end += line.length + 1));
  const file: EnvFile = { settings: [], strayLines: [] };
  for (let at = 0; at < lines.length; at++) {
    const [, name, rest = ''] = SETTING.exec(lines[at] ?? '') ?? [];
    if (name !== undefined) {
      const value = rest.trimStart();
      const { moreLines = 0, ...reading } = /^["'`]/.test(value)
        ? readQuoted(value, whole.slice((lineEnds[at] ?? 0) - value.length))
        : readBare(rest, lines[at + 1] ?? '');
      file.settings.push({ name, line: at + 1, ...reading });
      at += moreLines;
    } else if (!IDLE.test(lines[at] ?? '')) file.strayLines.push(at + 1);
  }
  return file;
}

function unclear(mistake: string): Reading {
  return { value: '', mistake };
}

function unlessReferring(typed: string, reading: Reading): Reading {
  return REFERENCE.test(typed)
    ? unclear(
        'refers to another variable, which is not filled in. Write the value out, or put it in single quotes if it is meant as it stands',
      )
    : reading;
}

/** As in a shell, a `#` begins a comment only after a space. */
function readBare(rest: string, nextLine: string): Reading {
  const value = rest.replace(/\s#.*/s, '').trim();
  if (/^[“”‘’„]/.test(value)) return unclear('is in curly quotes. Use straight ones');
  const isCutOff = /^[{[]$/.test(value) || (value.startsWith('-----BEGIN') && !value.includes('-----END'));
  if (isCutOff || (value !== '' && !IDLE.test(nextLine) && !SETTING.test(nextLine)))
    return unclear(
      'seems to go on in the next line. Put the whole value in quotes, or begin that line with #',
    );
  return unlessReferring(value, { value });
}

/** Both begin at the opening quote: `rest` ends with its line, and `text` with the file. */
function readQuoted(rest: string, text: string): Reading {
  const quoted = QUOTED.exec(text)?.[0] ?? '';
  const inner = quoted.slice(1, -1);
  const laterLines = inner.split('\n').slice(1);
  const swallowsSetting = laterLines.some(
    (line) => /^(?:export )?[A-Z][A-Z\d_]*=(?:[^=]|$)/.test(line) && !/^[A-Z\d]{3}=$/.test(line),
  );
  if (quoted === '' || swallowsSetting) return unclear('has a quote that is not closed');
  const [after = ''] = text.slice(quoted.length).split('\n', 1);
  if (!IDLE.test(after)) {
    // JSON is often pasted between double quotes, with its own left as they are.
    const json = /^"(\{".*\}|\[".*\])"\s*$/.exec(rest)?.[1];
    if (json !== undefined) return { value: json };
    return unclear(
      laterLines.length > 0
        ? 'has a quote that is not closed'
        : 'goes on after its closing quote. Put the whole value in a kind of quotes that it does not hold',
    );
  }
  const moreLines = laterLines.length;
  if (!quoted.startsWith('"')) return { value: inner, moreLines };
  const value = inner.replace(/\\([nr"\\$])/g, (_, sign: string) => ESCAPES[sign] ?? sign);
  return { ...unlessReferring(inner, { value }), moreLines };
}
