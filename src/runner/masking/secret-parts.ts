/** What is secret inside a secret. A program takes a URL, a connection string or a document apart before it uses it. */
import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { namesASecret } from '../../core/base/secret-names.ts';

const SHORTEST_PART = 3;
/** A webhook's path is its key, and a lone user name may be a token. Shorter ones, such as `/v1/prices`, are hardly that. */
const SHORTEST_KEY = 20;
/** As for a password in a URL in a JSON document in base64. */
const DEEPEST = 3;
/** A value may look like further secret fields. With no limit, the work would grow with the square of their number. */
const FIELDS_IN_A_VALUE = 4;

/**
 * A password that nobody escaped may hold any sign, so it is read both to the first `@` and to the last. A branch
 * that captures nothing passes over what was read in vain, which would otherwise be read again for each `://` in it.
 */
const PASSWORDS = [
  /:\/\/[^\s:/@]*:(?:([^\s@]+)@|[^\s@]*)/g,
  /:\/\/[^\s:/@]*:([^\s/?#]+)@/g,
  /:\/\/[^\s:/@]*:(?!\d+\/)(?:(.+)@|.*)/g,
  // With no scheme: user:PASSWORD, Go's user:PASSWORD@tcp(host)/db, and Oracle's user/PASSWORD@host.
  /^(?!jdbc:|arn:)[\w.@+-]+:(?!\/\/|\d{1,5}(?:\/|$))(\S+)$/g,
  /^(?!jdbc:)[\w.+-]+:(?!\/\/)(\S+)@/g,
  /^(?:jdbc:oracle:\w+:)?\w+\/"?(\S+?)"?@[^@]*$/g,
  // A line of .pgpass, a .netrc, a header's value, and an XML element.
  /^[^\s:]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(.+)$/gm,
  /(?:^|\s|--)password[ \t]+([^\s=:]\S*)/g,
  /^(?:Bearer|Basic|Token) +(\S+)$/gi,
  /<(?:password|secret|token)>([^<]+)</gi,
];

/** These come after the last `@`, as in azure://app:PASSWORD?tenant=t. A number there is a port. */
const PASSWORDS_WITHOUT_HOST = [
  /:\/\/[^\s:/[]*:(?!\d{1,5}(?:[\s/?#;,]|$))(?:([^\s?]+)(?:\?.*)?$|[^\s?]*)/gs,
  /:\/\/[^\s:/[]*:(?!\d{1,5}(?:[\s/?#;,]|$))([^\s?/#;]+)[/#;].*/gs,
];

/** A name and its `=` or `:`, in a query, a DSN, a libpq string, INI or YAML. */
const FIELD = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*/g;
const QUOTED = /^(?:'((?:[^'\\]|\\.|'')*)'|"((?:[^"\\]|\\.|"")*)"|\{((?:[^}]|\}\})*)\})/s;
/** Each format ends a bare value at another sign. */
const BARE = [/^[^\s]*/, /^[^;\r\n]*/, /^[^&#\r\n]*/, /^[^,\r\n]*/, /^[^\s;&,]*/];

export function partsOf(secret: string, depth = 0): string[] {
  if (depth > DEEPEST) return [];
  const document = documentIn(secret);
  const parts = document
    ? partsOfDocument(document, false, depth)
    : [
        ...[...passwordsIn(secret), ...fieldsIn(secret), ...keysOfUrl(secret)].flatMap(readingsOf),
        ...decodingsOf(secret).flatMap((text) => partsOf(text, depth + 1)),
      ];
  return [...new Set(parts)].filter((part) => part.length >= SHORTEST_PART);
}

function documentIn(text: string): object | undefined {
  try {
    return /^[{[]/.test(text) ? (JSON.parse(text) as object) : undefined;
  } catch {
    return undefined;
  }
}

function partsOfDocument(value: unknown, isSecret: boolean, depth: number): string[] {
  if (typeof value === 'number') return isSecret ? [String(value)] : [];
  if (typeof value === 'string') {
    // Under another name, only a URL, a connection string or a document is looked into.
    const inner = isSecret || /[=@{]|:\/\//.test(value) ? partsOf(value.trim(), depth + 1) : [];
    return isSecret ? [value, ...inner] : inner;
  }
  return Object.entries(value ?? {}).flatMap(([name, inner]) =>
    partsOfDocument(inner, Array.isArray(value) ? isSecret : isSecretField(name), depth),
  );
}

/** Within a secret, more names hold one than elsewhere. */
function isSecretField(name: string): boolean {
  return (
    namesASecret(name) ||
    namesASecret(name.replace(/s$/, '')) ||
    /(?:^|[_.-])(?:pass|pw|auth|pat)$|[a-z]Pass$/.test(
      name.replace(/^[A-Z_]+$/, (all) => all.toLowerCase()),
    ) ||
    /(?:account|shared|license|encryption|signing|master|auth|app|client)[_-]?key(?:[_-]?data)?$|credentials?$/i.test(
      name,
    )
  );
}

function passwordsIn(text: string): string[] {
  const find = (patterns: RegExp[], within: string): string[] =>
    patterns.flatMap((pattern) => [...within.matchAll(pattern)].flatMap(([, password]) => password ?? []));
  return [...find(PASSWORDS, text), ...find(PASSWORDS_WITHOUT_HOST, text.slice(text.lastIndexOf('@') + 1))];
}

function fieldsIn(text: string): string[] {
  const fields = [...text.matchAll(FIELD)].filter(([, name = '']) => isSecretField(name));
  return fields.flatMap(({ 0: whole, index }, at) => {
    const rest = text.slice(index + whole.length, fields[at + FIELDS_IN_A_VALUE + 1]?.index);
    const quoted = QUOTED.exec(rest)?.[0].slice(1, -1);
    if (quoted !== undefined) return [quoted, quoted.replace(/\\(.)|(['"}])\2/gs, '$1$2')];
    const values = BARE.map((pattern) => pattern.exec(rest)?.[0].trim() ?? '');
    // One that has run on into the next field would hide that field too.
    return values.filter((value) => !/=(?<=[\s;&,][\w. ]+=)/.test(value));
  });
}

function keysOfUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url?.host) return [];
  const path = url.protocol.startsWith('http') ? [url.pathname, url.pathname.split('/').at(-1) ?? ''] : [];
  const user = url.password === '' || url.password === 'x-oauth-basic' ? [url.username] : [];
  return [...path, ...user].filter((key) => key.length >= SHORTEST_KEY);
}

function readingsOf(part: string): string[] {
  return [part, unescape(part), unescape(part.replaceAll('+', ' '))];
}

/** A document or a `user:password` is often stored in base64, and a connection string inside a URL. */
function decodingsOf(text: string): string[] {
  const base64 = /^(?:Basic )?([\w+/-]{12,}={0,2})$/.exec(text)?.[1];
  const bytes = Buffer.from(base64 ?? '', 'base64');
  return [
    ...(base64 && isUtf8(bytes) ? [bytes.toString().trim()] : []),
    ...(/%3D/i.test(text) ? [unescape(text)] : []),
  ];
}
