/** The ways in which a secret is commonly printed. */
import { partsOf } from './secret-parts.ts';

/** A piece of a secret, or of its encoding, counts from this length, so that a lone brace does not. */
const SHORTEST_PIECE = 8;
/** The width at which `base64` and MIME break lines. */
const BASE64_LINE = /.{1,76}/g;

export function formsOf(secret: string): string[] {
  const whole = new Set([secret, secret.trim(), ...partsOf(secret.trim())]);
  const forms = new Set([...[...whole].flatMap(encodingsOf), ...[...whole].flatMap(linesOf)]);
  return [...forms].filter((form) => form.trim() !== '');
}

/** A key is often stored on one line, with `\n` for its line ends. The lines that frame it are the same for every key. */
function linesOf(text: string): string[] {
  return text
    .split(/\r?\n|\\n/)
    .map((line) => line.trim())
    .filter((line) => isTelling(line) && !/^-----[A-Z ]+-----$/.test(line));
}

function isTelling(piece: string): boolean {
  return piece.length >= SHORTEST_PIECE;
}

function encodingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const hex = bytes.toString('hex');
  const base64 = base64sOf(bytes);
  return [
    // An encoded text is often quoted again, as when an object that holds it is printed.
    ...[...quotingsOf(text), ...inUrls(bytes.toString())].flatMap(quotingsOf),
    bytes.toString('base64'),
    ...[hex, hex.toUpperCase(), ...base64, ...base64.map(urlSafe)].filter(isTelling),
  ];
}

function quotingsOf(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const forms = new Set([
    text,
    json,
    // Python's json.dumps escapes all that is not ASCII.
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    text.replaceAll('\\', '\\\\'),
    // In single quotes: by Node's inspect and Python's repr, and by a shell's trace.
    text.replace(/[\\']/g, '\\$&'),
    text.replaceAll("'", "'\\''"),
    ...[text, Buffer.from(text).toString('latin1')].flatMap(asPythonAscii),
  ]);
  return [...forms];
}

const PYTHON_ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** As Python's `ascii` shows a text, and its `repr` shows bytes, in either kind of quotes. */
function asPythonAscii(text: string): string[] {
  const escaped = text.replace(/[^ -[\]-~]/gu, (sign) => {
    const hex = (sign.codePointAt(0) ?? 0).toString(16);
    const [letter, digits] = hex.length <= 2 ? ['x', 2] : hex.length <= 4 ? ['u', 4] : ['U', 8];
    return PYTHON_ESCAPES[sign] ?? `\\${letter}${hex.padStart(digits, '0')}`;
  });
  return [escaped, escaped.replaceAll("'", "\\'")];
}

function inUrls(text: string): string[] {
  const url = new URL('https://host');
  [url.pathname, url.search] = [text, text];
  const python = encodeURIComponent(text).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return [
    encodeURI(text),
    encodeURIComponent(text),
    new URLSearchParams({ '': text }).toString().slice(1),
    python,
    python.replaceAll('%2F', '/'),
    python.replaceAll('%20', '+'),
    ...[url.pathname.slice(1), url.search.slice(1)].filter(isTelling),
  ];
}

/**
 * Inside a longer text, such as `user:password`, a secret begins at one of three places in a group of bytes.
 * Each gives other letters, and those at both ends depend on the neighbours too.
 */
function base64sOf(bytes: Buffer): string[] {
  const shifted = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 8) / 6), Math.floor(((shift + bytes.length) * 8) / 6)),
  );
  return [...shifted, ...(shifted[0]?.match(BASE64_LINE) ?? [])];
}

function urlSafe(base64: string): string {
  return base64.replaceAll('+', '-').replaceAll('/', '_');
}
