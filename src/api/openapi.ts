import { partition } from 'es-toolkit/array';
import * as z from 'zod';
import {
  createDocument,
  type ZodOpenApiContentObject,
  type ZodOpenApiOperationObject,
  type ZodOpenApiPathsObject,
} from 'zod-openapi';
import { inputs } from './inputs.ts';
import type { Operations } from './operations.ts';
import { errorBody, outputs } from './outputs.ts';
import { API_ROOT, IAM_ROOT, PUSH_ROOT } from './roles.ts';
import { routes } from './routes.ts';

function jsonOf(schema: z.ZodType): ZodOpenApiContentObject {
  return { 'application/json': { schema } };
}

function operationOf(name: keyof Operations): ZodOpenApiOperationObject {
  const { method, path, summary, pushes } = routes[name];
  const fields = Object.entries<z.ZodType>(inputs[name].shape);
  const [inPath, others] = partition(fields, ([field]) => path.includes(`{${field}}`));
  const rest = z.strictObject(Object.fromEntries(others));
  return {
    operationId: name,
    summary,
    description: pushes
      ? `Needs the right to push. With AWS credentials, its root is ${PUSH_ROOT}${API_ROOT}.`
      : `Needs the role ${method === 'GET' ? 'viewer or operator' : 'operator'}.`,
    requestParams: { path: z.object(Object.fromEntries(inPath)), ...(method === 'GET' && { query: rest }) },
    ...(method === 'POST' && { requestBody: { content: jsonOf(rest) } }),
    responses: {
      200: { description: 'Done', content: jsonOf(outputs[name]) },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

export function openApiDocument(): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const name of Object.keys(routes) as (keyof Operations)[]) {
    const { method, path } = routes[name];
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(name) };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Millrace', version: '1' },
    servers: [
      { url: API_ROOT, description: 'With a Cognito token, or on "millrace dev" with nothing' },
      { url: IAM_ROOT + API_ROOT, description: 'With AWS credentials' },
    ],
    security: [{ cognito: [] }, { iam: [] }],
    paths,
    components: {
      responses: { Error: { description: 'Refused or failed', content: jsonOf(errorBody) } },
      securitySchemes: {
        cognito: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' },
        iam: {
          type: 'apiKey',
          in: 'header',
          name: 'Authorization',
          description: 'Signature Version 4, for execute-api',
        },
      },
    },
  });
}
