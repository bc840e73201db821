/** The HTTP API: one app, behind API Gateway and in `millrace dev`. */
import { isUtf8 } from 'node:buffer';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import type { StackChecks } from '../core/base/check.ts';
import { ChangedError, checking, DamageError, InputError, NotFoundError } from '../core/base/errors.ts';
import { readJson } from '../core/base/json.ts';
import { suggest } from '../core/base/words.ts';
import { ConfError } from '../core/conf/conf-error.ts';
import type { Engine } from '../engine/context/engine.ts';
import { ApiError, statusOf, type ErrorBody, type ErrorCode } from './api-error.ts';
import { deployedDags } from './dag-source.ts';
import { inputs } from './inputs.ts';
import { operationsOn, type Operations } from './operations.ts';
import type { StackReleases } from './operations/releases.ts';
import { noFiles, type ProjectFiles } from './project-files.ts';
import { API_ROOT, groups, IAM_ROOT, PUSH_ROOT, PUSHER_GROUP, type Caller, type Role } from './roles.ts';
import { PATH_PARAMETER, routes } from './routes.ts';
import { createSite, type SiteOptions } from './site.ts';

/** Room for the largest `conf`, however it is spaced or escaped. */
const BODY_BYTES = 1024 * 1024;

export interface AppOptions {
  engine: () => Engine;
  /** Throws an ApiError for a request whose caller is not signed in. */
  identify: (context: Context) => Caller;
  onError: (error: unknown) => void;
  files?: () => ProjectFiles;
  site?: SiteOptions;
  checks?: StackChecks;
  releases?: StackReleases;
}

type Admitted = Caller & { role: Role };

interface Env {
  Variables: { caller: Admitted };
}

export function createApp({
  engine,
  identify,
  onError,
  files = () => noFiles,
  site,
  checks,
  releases,
}: AppOptions): Hono<Env> {
  const api = new Hono<Env>();
  api.get('/openapi.json', async (c) => c.json((await import('./openapi.ts')).openApiDocument()));
  for (const name of Object.keys(routes) as (keyof Operations)[]) {
    const { method, path, pushes } = routes[name];
    api.on(method, path.replace(PATH_PARAMETER, ':$1'), async (c) => {
      requireRight(c.get('caller'), method, pushes);
      const given = await fieldsOf(c, method);
      const { name: actor, role, mayPush } = c.get('caller');
      const own = { ...engine(), actor };
      const dags = deployedDags(own, method === 'GET' ? noFiles : files());
      const operation = operationsOn(own, dags, { role, mayPush, files: files(), checks, releases })[name];
      return c.json(await operation(readInput(name, given) as never));
    });
  }

  const app = new Hono<Env>();
  // It is mounted before the sign-in check, so its paths are public.
  if (site) app.route('/', createSite(site));
  app
    .use(secureHeaders({ contentSecurityPolicy: { defaultSrc: ["'none'"] } }))
    .use(async (c, next) => {
      c.header('Cache-Control', 'no-store');
      c.set('caller', admit(identify(c)));
      await next();
    })
    .use(
      bodyLimit({
        maxSize: BODY_BYTES,
        onError: (c) => refuse(c, 'too_large', 'The body is past the limit of 1 MB.', { about: 'body' }),
      }),
    )
    .route(API_ROOT, api)
    .route(IAM_ROOT + API_ROOT, api)
    .route(PUSH_ROOT + API_ROOT, api)
    .notFound((c) =>
      refuse(c, 'not_found', `There is no ${c.req.method} ${c.req.path}. See ${API_ROOT}/openapi.json.`),
    )
    .onError((error, c) => {
      if (error instanceof ApiError) return refuse(c, error.code, error.message);
      if (error instanceof ChangedError) return refuse(c, 'changed', error.message);
      if (error instanceof NotFoundError) return refuse(c, 'not_found', error.message);
      if (error instanceof InputError) {
        const fields = error instanceof ConfError ? error.fields : undefined;
        return refuse(c, 'bad_input', error.message, { about: error.about, fields });
      }
      onError(error);
      if (error instanceof DamageError) return refuse(c, 'internal', error.message);
      return refuse(
        c,
        'internal',
        "The request failed, and may have been carried out in part. The server's log has the cause.",
      );
    });
  return app;
}

function admit({ name, role, mayPush }: Caller): Admitted {
  if (role) return { name, role, mayPush };
  throw new ApiError(
    'forbidden',
    `${name} must be in the group "${groups.viewer}" or "${groups.operator}" to do this.`,
  );
}

function requireRight({ name, role, mayPush }: Admitted, method: string, pushes?: boolean): void {
  if (pushes ? mayPush : method === 'GET' || role === 'operator') return;
  const needed = pushes ? `"${PUSHER_GROUP}", or be given grantPush,` : `"${groups.operator}"`;
  throw new ApiError('forbidden', `${name} must be in the group ${needed} to do this.`);
}

function refuse(
  c: Context,
  code: ErrorCode,
  message: string,
  place?: Pick<ErrorBody['error'], 'about' | 'fields'>,
): Response {
  return c.json({ error: { code, message, ...place } } satisfies ErrorBody, statusOf[code]);
}

/** The fields of the path, with those of a GET's query or a POST's body. None is dropped in favour of another. */
async function fieldsOf(c: Context, method: string): Promise<object> {
  for (const [name, values] of Object.entries(c.req.queries())) {
    if (method !== 'GET') throw new InputError(`Put "${name}" in the JSON body: a ${method} has no query.`);
    if (values.length > 1) throw new InputError(`The query gives "${name}" twice. Keep one of them.`);
  }
  const given: Record<string, unknown> = { ...(method === 'GET' ? c.req.query() : await bodyOf(c)) };
  for (const [name, value] of Object.entries<string>(c.req.param())) {
    if ((given[name] ??= value) !== value)
      throw new InputError(`The path already gives "${name}", as "${value}". Leave the other one out.`);
  }
  return given;
}

async function bodyOf(c: Context): Promise<object> {
  const bytes = Buffer.from(await c.req.arrayBuffer());
  if (!isUtf8(bytes)) throw new InputError('The body is not UTF-8. Save it or send it in that encoding.');
  const text = bytes.toString();
  const body = text.trim() === '' ? {} : checking('body', () => readJson(text, 'The body', 1));
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new InputError('The body must be a JSON object.');
  return body;
}

function readInput(name: keyof Operations, given: object): unknown {
  const schema = inputs[name];
  const read = schema.safeParse(given);
  if (read.success) return read.data;
  const mistakes = read.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys
          .slice(0, 10)
          .map((key) => `There is no field "${key}". ${suggest(key, Object.keys(schema.shape))}`)
      : `${issue.path.join('.')}: ${issue.message}.`,
  );
  throw new InputError(mistakes.join(' '));
}
