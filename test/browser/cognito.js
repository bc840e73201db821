/** A loopback stand-in for Cognito's hosted sign-in. It insists on PKCE, and takes each code once. */
import { createHash, randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { cors } from 'hono/cors';

export const CLIENT = 'console-client';

/** `sign` makes a user's ID token. */
export function cognitoStandIn(callbackUrl, { client = CLIENT, sign } = {}) {
  const codes = new Map();
  const idTokens = new Map();
  const refreshTokens = new Map();
  const issue = (tokens, user) => {
    const token = tokens === idTokens && sign ? sign(user) : randomUUID();
    tokens.set(token, user);
    return token;
  };

  const app = new Hono()
    .use(cors())
    .get('/oauth2/authorize', (c) => {
      const { client_id, redirect_uri, response_type, code_challenge_method } = c.req.query();
      const isGood =
        client_id === client &&
        redirect_uri === callbackUrl() &&
        response_type === 'code' &&
        code_challenge_method === 'S256';
      const form =
        '<form method="post"><button name="role" value="operator">As operator</button><button name="role" value="viewer">As viewer</button></form>';
      return isGood ? c.html(form) : c.text('invalid_request', 400);
    })
    .post('/oauth2/authorize', async (c) => {
      const { role } = await c.req.parseBody();
      const { state, code_challenge: challenge } = c.req.query();
      const code = issue(codes, { user: { name: `${role}@example.com`, role }, challenge });
      return c.redirect(`${callbackUrl()}?${new URLSearchParams({ code, state })}`);
    })
    .post('/oauth2/token', async (c) => {
      const {
        client_id,
        grant_type,
        code,
        code_verifier = '',
        redirect_uri,
        refresh_token,
      } = await c.req.parseBody();
      const { user, challenge } = codes.get(code) ?? {};
      codes.delete(code);
      const proven = challenge === createHash('sha256').update(code_verifier).digest('base64url');
      if (
        client_id === client &&
        grant_type === 'authorization_code' &&
        proven &&
        redirect_uri === callbackUrl()
      )
        return c.json({ id_token: issue(idTokens, user), refresh_token: issue(refreshTokens, user) });
      if (client_id === client && grant_type === 'refresh_token' && refreshTokens.has(refresh_token))
        return c.json({ id_token: issue(idTokens, refreshTokens.get(refresh_token)) });
      return c.json({ error: 'invalid_grant' }, 400);
    })
    .post('/oauth2/revoke', async (c) => {
      refreshTokens.delete((await c.req.parseBody()).token);
      return c.body(null);
    })
    .get('/logout', (c) =>
      c.req.query('logout_uri') === callbackUrl()
        ? c.redirect(callbackUrl())
        : c.text('invalid_request', 400),
    );
  return { app, idTokens, refreshTokens };
}
