/** The API behind API Gateway, whose authorizers have already checked a signature or a token. */
import { handle, type LambdaEvent } from '@hono/aws-lambda';
import type { Engine } from '../engine/context/engine.ts';
import { ApiError } from './api-error.ts';
import { createApp, type AppOptions } from './app.ts';
import { groups, PUSH_ROOT, PUSHER_GROUP, type Caller } from './roles.ts';

interface Authorizer {
  iam?: { userArn?: string };
  jwt?: { claims?: Record<string, unknown> };
}

interface RequestContext {
  authorizer?: Authorizer;
  routeKey?: string;
  http?: { path?: string };
}

export function gatewayHandler(
  engine: Engine,
  onError: (error: unknown) => void,
  options: Pick<AppOptions, 'files' | 'site' | 'checks' | 'releases'> = {},
): (event: LambdaEvent) => Promise<unknown> {
  const app = createApp({
    ...options,
    engine: () => engine,
    identify: (c) =>
      callerOf((c.env as { requestContext?: RequestContext }).requestContext ?? {}, c.req.path),
    onError,
  });
  return handle(app);
}

function callerOf({ authorizer: { iam, jwt } = {}, routeKey, http }: RequestContext, path: string): Caller {
  // IAM judged the path as it was sent. One with ".." in it would lead to another project than it names.
  if (iam?.userArn && routeKey?.startsWith(`POST ${PUSH_ROOT}/`))
    return { name: iam.userArn, role: 'viewer', mayPush: http?.path === path };
  // IAM has allowed this very method and path.
  if (iam?.userArn) return { name: iam.userArn, role: 'operator' };
  if (!jwt?.claims) throw new ApiError('unauthorized', 'Sign in, or sign the request with AWS credentials.');
  const { email, username, sub, 'cognito:groups': listed = '' } = jwt.claims;
  // API Gateway hands a list over as one string, such as "[viewer other]".
  const own = String(listed).split(/[\s,[\]]+/);
  const mayPush = own.includes(PUSHER_GROUP);
  const role = (['operator', 'viewer'] as const).find((one) => own.includes(groups[one]));
  return { name: String(email ?? username ?? sub), role: role ?? (mayPush ? 'viewer' : undefined), mayPush };
}
