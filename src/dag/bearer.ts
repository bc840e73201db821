/** How an HTTP connection signs in: with a token, or as an OAuth client if it has a `clientId`. */
import { InputError } from '../core/base/errors.ts';
import { isLoopback } from '../core/base/loopback.ts';
import type { ConnectionSpec } from '../core/graph/settings.ts';
import type { Tools } from './callbacks.ts';

/** A run outlives a token, so each is replaced well before its end. */
const RENEW_EARLY_MS = 5 * 60_000;

const issued = new Map<string, { token: string; until: number }>();

/** The connection's host as a URL with no path. A secret is never sent in the clear beyond this machine. */
export function originOf({ host = '', secret }: ConnectionSpec): string {
  const url = URL.parse(host.includes('://') ? host.trim() : `https://${host.trim()}`);
  if (!url) throw new InputError(`The connection's host, "${host}", is not a URL.`);
  if (secret !== undefined && url.protocol !== 'https:' && !isLoopback(url.hostname)) {
    throw new InputError(`The connection's host, "${host}", must be https:// to be sent a secret.`);
  }
  return url.origin;
}

/** Sends a request as the connection. After a 401, an OAuth client gets a new token and tries once more. */
export async function fetchAs(
  connection: ConnectionSpec,
  url: string,
  init: RequestInit,
  tools: Pick<Tools, 'secret' | 'signal'>,
): Promise<Response> {
  const { signal } = tools;
  const origin = originOf(connection);
  const secret = connection.secret === undefined ? undefined : (await tools.secret(connection.secret)).trim();
  const send = (token: string | undefined): Promise<Response> =>
    fetch(url, {
      ...init,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      signal,
    });
  if (typeof connection.clientId !== 'string' || secret === undefined) return send(secret);

  const key = `${origin} ${connection.clientId}`;
  const known = issued.get(key);
  if (known && known.until > Date.now()) {
    const response = await send(known.token);
    if (response.status !== 401) return withMasked(response, known.token);
    await response.body?.cancel();
  }
  const grant = await fetch(`${origin}/oidc/v1/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${Buffer.from(`${connection.clientId}:${secret}`).toString('base64')}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', scope: 'all-apis' }),
    signal,
  });
  if (!grant.ok) return grant;
  const { access_token: token, expires_in: seconds = 3600 } = (await grant.json()) as {
    access_token: string;
    expires_in?: number;
  };
  issued.set(key, { token, until: Date.now() + seconds * 1000 - RENEW_EARLY_MS });
  return withMasked(await send(token), token);
}

/** The runner masks only the secrets that it has handed out, and a server may quote a token that it issued. */
async function withMasked(response: Response, token: string): Promise<Response> {
  return response.body ? new Response((await response.text()).replaceAll(token, '***'), response) : response;
}
