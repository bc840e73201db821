import type { Callback } from '../../dag/callbacks.ts';
import { httpUrl } from '../http-url.ts';
import { postJson } from './post-json.ts';

export interface WebhookOptions {
  /** The name of the secret that holds the URL. */
  secret: string;
  /** The name of a secret to send as a bearer token. */
  tokenSecret?: string;
}

/** A callback that posts the event as JSON, with its id in the header `Idempotency-Key`. */
export function webhook({ secret, tokenSecret }: WebhookOptions): Callback {
  return async (event, tools) => {
    const url = httpUrl(await tools.secret(secret), `The secret "${secret}"`);
    const headers: Record<string, string> = { 'idempotency-key': event.id };
    if (tokenSecret !== undefined)
      headers.authorization = `Bearer ${(await tools.secret(tokenSecret)).trim()}`;
    await postJson(url, event, tools.signal, headers);
  };
}
