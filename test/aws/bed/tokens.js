/** Cognito's ID tokens, and API Gateway's check of them. */
import { generateKeyPairSync, randomUUID, sign, verify } from 'node:crypto';
import { REGION } from './account.js';

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export function openTokens(stack, clock) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  return {
    /** `claims` replace the usual ones. */
    issue(email, groups, claims) {
      const usual = {
        iss: `https://cognito-idp.${REGION}.amazonaws.com/${stack().output('UserPoolId')}`,
        aud: stack().output('UserPoolClientId'),
        exp: Math.floor(clock.now() / 1000) + 3600,
        sub: randomUUID(),
        token_use: 'id',
        email,
        ...(groups.length > 0 && { 'cognito:groups': groups }),
      };
      const text = `${encode({ alg: 'EdDSA' })}.${encode({ ...usual, ...claims })}`;
      return `${text}.${sign(null, Buffer.from(text), privateKey).toString('base64url')}`;
    },
    /** A valid token's claims as a function gets them: all are strings, and a list is "[a b]". */
    claimsOf(authorization, { Issuer, Audience }) {
      const [, text, payload, signature] = /^Bearer ([\w-]+\.([\w-]+))\.([\w-]+)$/.exec(authorization) ?? [];
      if (!text || !verify(null, Buffer.from(text), publicKey, Buffer.from(signature, 'base64url')))
        return undefined;
      const claims = JSON.parse(Buffer.from(payload, 'base64url'));
      if (
        claims.iss !== Issuer ||
        !Audience.includes(claims.aud ?? claims.client_id) ||
        claims.exp * 1000 <= clock.now()
      )
        return undefined;
      const flat = (value) => (Array.isArray(value) ? `[${value.join(' ')}]` : String(value));
      return Object.fromEntries(Object.entries(claims).map(([name, value]) => [name, flat(value)]));
    },
  };
}
