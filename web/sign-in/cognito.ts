/** Cognito's side of the authorization code flow with PKCE. */
import type { SignInSettings } from '../api/types.ts';

export interface Tokens {
  /** The API takes this one, as only it has the address that the audit log records. */
  id: string;
  refresh: string;
}

const HOME = `${location.origin}/`;

function base64url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
}

export function randomText(): string {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

export async function signInUrl(
  { origin, clientId }: SignInSettings,
  state: string,
  verifier: string,
): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
  const query = new URLSearchParams({
    response_type: 'code',
    client_id: clientId,
    redirect_uri: HOME,
    scope: 'openid email',
    state,
    code_challenge: base64url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
  });
  return `${origin}/oauth2/authorize?${query.toString()}`;
}

export function signOutUrl({ origin, clientId }: SignInSettings): string {
  return `${origin}/logout?${new URLSearchParams({ client_id: clientId, logout_uri: HOME }).toString()}`;
}

function post(
  { origin, clientId }: SignInSettings,
  path: string,
  fields: Record<string, string>,
): Promise<Response> {
  return fetch(origin + path, {
    method: 'POST',
    body: new URLSearchParams({ client_id: clientId, ...fields }),
  });
}

/** Undefined if the grant is refused. It throws if Cognito could not say. */
async function grant(settings: SignInSettings, fields: Record<string, string>): Promise<Tokens | undefined> {
  const response = await post(settings, '/oauth2/token', fields);
  if (response.status === 400) return undefined;
  if (!response.ok) throw new Error(`Cognito answered with status ${response.status}.`);
  const body = (await response.json()) as { id_token: string; refresh_token?: string };
  return { id: body.id_token, refresh: body.refresh_token ?? fields.refresh_token ?? '' };
}

export function redeem(
  settings: SignInSettings,
  code: string,
  verifier: string,
): Promise<Tokens | undefined> {
  return grant(settings, {
    grant_type: 'authorization_code',
    code,
    code_verifier: verifier,
    redirect_uri: HOME,
  });
}

export function renew(settings: SignInSettings, { refresh }: Tokens): Promise<Tokens | undefined> {
  return grant(settings, { grant_type: 'refresh_token', refresh_token: refresh });
}

export async function revoke(settings: SignInSettings, { refresh }: Tokens): Promise<void> {
  await post(settings, '/oauth2/revoke', { token: refresh });
}
