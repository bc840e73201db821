/** Signature Version 4, written from its specification so that it shares nothing with the signer under test. */
import { createHash, createHmac } from 'node:crypto';
import { credentialsOf, REGION } from './account.js';

const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=([^/]+)\/(\d{8})\/\S+, ?SignedHeaders=(\S+), ?Signature=(\w+)$/;

const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
const escape = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** The role that signed a request to API Gateway, if the signature holds. */
export function signerOf({ method, url, headers, body }) {
  const [, role, day, signed, signature] = AUTHORIZATION.exec(headers.authorization) ?? [];
  if (!role || !signed.split(';').includes('host')) return undefined;
  const [path, query = ''] = url.split('?');
  const pairs = query
    .split('&')
    .filter(Boolean)
    .map((pair) => pair.split('=').map((part) => escape(decodeURIComponent(part))));
  const canonical = [
    method,
    path.split('/').map(escape).join('/'),
    pairs
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, value = '']) => `${name}=${value}`)
      .join('&'),
    signed
      .split(';')
      .map((name) => `${name}:${headers[name]?.trim()}\n`)
      .join(''),
    signed,
    sha256(body),
  ].join('\n');
  const scope = [day, REGION, 'execute-api', 'aws4_request'];
  const key = scope.reduce(hmac, `AWS4${credentialsOf(role).secretAccessKey}`);
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope.join('/'), sha256(canonical)].join('\n');
  return hmac(key, text).toString('hex') === signature ? role : undefined;
}
