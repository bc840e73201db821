/** API Gateway's HTTP API, with the template's routes and authorizers, and payload 2.0. */
import { randomUUID } from 'node:crypto';
import { unescape } from 'node:querystring';
import { ACCOUNT, arnOf } from './account.js';
import { jsonReply, serve } from './http.js';
import { signerOf } from './signatures.js';

const refusal = (status, message) => jsonReply(status, { message });

function matches(routeKey, method, path) {
  const pattern = routeKey
    .replace(/^ANY/, '\\w+')
    .replace(/\{\w+\+\}/, '.+')
    .replace(/\{\w+\}/g, '[^/]+');
  return new RegExp(`^${pattern}$`).test(`${method} ${path}`);
}

function eventOf({ method, url, headers, body }, { RouteKey, ApiId }, authorizer) {
  const [path, rawQueryString = ''] = url.split('?');
  // Despite its name, an HTTP API decodes it.
  const rawPath = unescape(path);
  const query = new URLSearchParams(rawQueryString);
  const joined = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name).join()]));
  const isBase64Encoded = body.length > 0 && !/json|^text/.test(headers['content-type']);
  return {
    version: '2.0',
    routeKey: RouteKey,
    rawPath,
    rawQueryString,
    headers: { 'content-length': '0', ...headers },
    ...(rawQueryString && { queryStringParameters: joined }),
    requestContext: {
      accountId: ACCOUNT,
      apiId: ApiId,
      authorizer,
      domainName: headers.host,
      http: { method, path: rawPath, protocol: 'HTTP/1.1', sourceIp: '127.0.0.1' },
      requestId: randomUUID(),
      routeKey: RouteKey,
      stage: '$default',
    },
    ...(body.length > 0 && { body: body.toString(isBase64Encoded ? 'base64' : 'utf8') }),
    isBase64Encoded,
  };
}

export function openGateway({ stack, iam, lambda, tokens, onError }) {
  /** Each gives what the function is told of the caller, or else a reply that refuses. */
  const authorizers = {
    NONE: () => ({}),
    JWT({ headers }, { AuthorizerId }) {
      const claims = tokens.claimsOf(
        headers.authorization,
        stack().named(AuthorizerId).properties.JwtConfiguration,
      );
      return claims
        ? { authorizer: { jwt: { claims, scopes: null } } }
        : { reply: refusal(401, 'Unauthorized') };
    },
    async AWS_IAM(request, { ApiId }) {
      const role = signerOf(request);
      const resource = arnOf(
        'execute-api',
        `${ApiId}/$default/${request.method}${request.url.split('?')[0]}`,
      );
      if (!role || !(await iam().allows(role, { action: 'execute-api:Invoke', resource })))
        return { reply: refusal(403, 'Forbidden') };
      const userArn = `arn:aws:sts::${ACCOUNT}:assumed-role/${role}/bed`;
      return { authorizer: { iam: { accessKey: role, accountId: ACCOUNT, userArn } } };
    },
  };

  return serve(async (request) => {
    const routes = stack()
      .ofType('AWS::ApiGatewayV2::Route')
      .map(({ properties }) => properties);
    const route =
      routes
        .filter(({ RouteKey }) => matches(RouteKey, request.method, request.url.split('?')[0]))
        .sort((a, b) => b.RouteKey.split('{')[0].length - a.RouteKey.split('{')[0].length)[0] ??
      routes.find(({ RouteKey }) => RouteKey === '$default');
    if (!route) return refusal(404, 'Not Found');
    const { authorizer, reply } = await authorizers[route.AuthorizationType ?? 'NONE'](request, route);
    if (reply) return reply;

    const { IntegrationUri, PayloadFormatVersion } = stack().named(route.Target.split('/')[1]).properties;
    if (PayloadFormatVersion !== '2.0') throw new Error('The bed speaks only payload 2.0.');
    const source = arnOf('execute-api', `${route.ApiId}/$default/${route.RouteKey.replace(' ', '')}`);
    if (!iam().mayInvoke('apigateway.amazonaws.com', IntegrationUri, source))
      return refusal(500, 'Internal Server Error');
    const { result, refused } = await lambda.invoke(IntegrationUri, eventOf(request, route, authorizer));
    if (refused === 'too large') return refusal(413, 'Request Entity Too Large');
    if (refused) return refusal(503, 'Service Unavailable');
    if (!result) return refusal(500, 'Internal Server Error');
    const body = Buffer.from(result.body ?? '', result.isBase64Encoded ? 'base64' : 'utf8');
    return { status: result.statusCode, headers: result.headers, body };
  }, onError);
}
