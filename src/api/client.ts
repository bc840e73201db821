/** The operations of a running server, over HTTP. */
import pRetry from 'p-retry';
import { ChangedError, ExplainedError, InputError, messageOf, NotFoundError } from '../core/base/errors.ts';
import { isLoopback } from '../core/base/loopback.ts';
import { clip } from '../core/base/words.ts';
import type { ErrorBody } from './api-error.ts';
import type { Operations } from './operations.ts';
import { API_ROOT, IAM_ROOT, PUSH_ROOT } from './roles.ts';
import { PATH_PARAMETER, routes, type Route } from './routes.ts';

const TIMEOUT_MS = 35_000;
const RETRY = { retries: 5, minTimeout: 200 };

/** The refusals after which the same request is worth repeating. */
const mayPass = new WeakSet<Error>();

export interface ClientOptions {
  /** A Cognito token. With none, a server that asks for sign-in gets signed requests. */
  token?: string;
  sign: (request: Request) => Promise<Request>;
}

export function remoteOperations(typedUrl: string, { token, sign }: ClientOptions): Operations {
  const base = parseUrl(typedUrl);
  let signed = false;

  async function send({ method, path, pushes }: Route, input: Record<string, unknown>): Promise<Response> {
    const fields = Object.entries(input).filter(
      ([name, value]) => value !== undefined && !path.includes(`{${name}}`),
    );
    const filled = path.replace(PATH_PARAMETER, (_, name: string) => segmentOf(String(input[name])));
    // Spaces go as %20: signers and servers disagree about "+".
    const pairs =
      method === 'GET' ? fields.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`) : [];
    const request = new Request(
      `${base}${signed ? (pushes ? PUSH_ROOT : IAM_ROOT) : ''}${API_ROOT}${filled}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`,
      {
        method,
        headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
        body: method === 'POST' ? JSON.stringify(Object.fromEntries(fields)) : undefined,
      },
    );
    const ready = signed ? await sign(request) : request;
    return fetch(ready, { redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
      (error: unknown) => {
        throw new ExplainedError(`Cannot reach ${base}: ${messageOf((error as Error).cause ?? error)}`);
      },
    );
  }

  async function callOnce(route: Route, input: Record<string, unknown>): Promise<unknown> {
    const wasSigned = signed;
    const response = await send(route, input);
    const text = await response.text();
    const body = response.headers.get('content-type')?.includes('json')
      ? (JSON.parse(text) as object)
      : undefined;
    if (response.ok && body) return body;
    if (response.status === 401 && !wasSigned && !token) {
      signed = true;
      return callOnce(route, input);
    }
    const refusal = refusalOf(response.status, body, text, base);
    // A throttled request was not carried out. A change that failed may have been, so it is not repeated.
    if (response.status === 429 || (response.status >= 500 && route.method === 'GET')) mayPass.add(refusal);
    throw refusal;
  }

  const entries = Object.entries(routes).map(([name, route]) => [
    name,
    (input: Record<string, unknown>) =>
      pRetry(() => callOnce(route, input), { ...RETRY, shouldRetry: ({ error }) => mayPass.has(error) }),
  ]);
  return Object.fromEntries(entries) as Operations;
}

function segmentOf(typed: string): string {
  if (/^\.*$/.test(typed.trim())) throw new NotFoundError(`There is nothing named "${typed}".`);
  return encodeURIComponent(typed.trim());
}

export function parseUrl(typed: string): string {
  const text = typed.trim();
  const scheme = isLoopback(URL.parse(`http://${text}`)?.hostname ?? '') ? 'http' : 'https';
  const url = URL.parse(text.includes('://') ? text : `${scheme}://${text}`);
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopback(url.hostname))) {
    throw new InputError(
      `"${typed}" is not the https:// URL of a stack, nor the loopback URL of "millrace dev".`,
    );
  }
  return url.origin + url.pathname.replace(/(\/iam)?(\/api)?\/*$/, '');
}

function refusalOf(status: number, body: Partial<ErrorBody> | undefined, text: string, base: string): Error {
  const { code, message } = body?.error ?? {};
  if (code === 'not_found') return new NotFoundError(message);
  if (code === 'changed') return new ChangedError(message);
  if (code === 'bad_input' || code === 'too_large') return new InputError(message);
  if (message) return new ExplainedError(message);
  if (status === 401)
    return new ExplainedError(`${base} refused the token in MILLRACE_TOKEN. It may have expired.`);
  const hint =
    status === 403
      ? ' The AWS credentials need execute-api:Invoke on it: see grantView, grantOperate and grantPush.'
      : '';
  return new ExplainedError(`${base} answered ${status}: ${clip(text, 200)}${hint}`);
}
