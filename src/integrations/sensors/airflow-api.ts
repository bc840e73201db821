/** Signs in to the REST API of Airflow 2 or 3. */
import { InputError } from '../../core/base/errors.ts';
import type { ConnectionSpec } from '../../core/graph/settings.ts';
import type { Context } from '../../dag/context.ts';
import { httpUrl } from '../http-url.ts';

export interface AirflowApi {
  version: 2 | 3;
  /** Resolves to nothing if there is no such thing. */
  get: <Answer extends object>(path: string) => Promise<Answer | undefined>;
}

/** Waiting may mend it. Its message follows "Airflow, which". */
export class Unavailable extends Error {}

export async function openAirflow(
  { host = '', user, secret }: ConnectionSpec,
  ctx: Pick<Context, 'secret' | 'signal'>,
): Promise<AirflowApi> {
  const base = httpUrl(host.replace(/\/*$/, '/'), "The connection's host");

  async function ask<Answer extends object>(
    path: string,
    init: RequestInit = {},
  ): Promise<Answer | undefined> {
    const response = await fetch(new URL(path, base), {
      ...init,
      redirect: 'manual',
      signal: ctx.signal,
    }).catch(() => {
      throw new Unavailable('does not answer');
    });
    const { status } = response;
    const text = await response.text();
    if (response.ok) return JSON.parse(text) as Answer;
    if (status === 404) return undefined;
    if (status === 429 || status >= 500) throw new Unavailable(`answered ${status}`);
    throw new InputError(
      `Airflow at ${base.host} answered ${status} ${response.statusText}. Check the connection's host, user and secret.`,
    );
  }

  const version = (await ask('api/v2/version')) ? 3 : 2;
  const password = secret === undefined ? undefined : (await ctx.secret(secret)).trim();
  let authorization = password && `Bearer ${password}`;
  if (typeof user === 'string' && version === 2)
    authorization = `Basic ${Buffer.from(`${user}:${password ?? ''}`).toString('base64')}`;
  else if (typeof user === 'string') {
    const login = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ username: user, password }),
    };
    authorization = `Bearer ${(await ask<{ access_token: string }>('auth/token', login))?.access_token ?? ''}`;
  }
  return {
    version,
    get: (path) => ask(`api/v${version - 1}/${path}`, { headers: authorization ? { authorization } : {} }),
  };
}
