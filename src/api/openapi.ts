import { z } from 'zod';
import { inputs } from './inputs.ts';
import type { Operations } from './operations.ts';
import { errorBody, outputs } from './outputs.ts';
import { API_ROOT, IAM_ROOT } from './roles.ts';
import { routes } from './routes.ts';

function jsonOf(schema: z.ZodType, io: 'input' | 'output'): object {
  return { 'application/json': { schema: { ...z.toJSONSchema(schema, { io }), $schema: undefined } } };
}

function operationOf(name: keyof Operations): object {
  const { method, path, summary } = routes[name];
  const fields = Object.entries<z.ZodType>(inputs[name].shape);
  const inPath = (field: string): boolean => path.includes(`{${field}}`);
  const parameters = fields
    .filter(([field]) => method === 'GET' || inPath(field))
    .map(([field, schema]) => ({
      name: field,
      in: inPath(field) ? 'path' : 'query',
      required: !schema.safeParse(undefined).success,
      schema: { ...z.toJSONSchema(schema), $schema: undefined },
    }));
  const body = z.strictObject(Object.fromEntries(fields.filter(([field]) => !inPath(field))));
  return {
    operationId: name,
    summary,
    description: `Needs the role ${method === 'GET' ? 'viewer or operator' : 'operator'}.`,
    parameters,
    ...(method === 'POST' && { requestBody: { content: jsonOf(body, 'input') } }),
    responses: {
      200: { description: 'Done', content: jsonOf(outputs[name], 'output') },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const name of Object.keys(routes) as (keyof Operations)[]) {
    const { method, path } = routes[name];
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(name) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Millrace', version: '1' },
    servers: [
      { url: API_ROOT, description: 'With a Cognito token, or on "millrace dev" with nothing' },
      { url: IAM_ROOT + API_ROOT, description: 'With AWS credentials' },
    ],
    security: [{ cognito: [] }, { iam: [] }],
    paths,
    components: {
      responses: { Error: { description: 'Refused or failed', content: jsonOf(errorBody, 'output') } },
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
  };
}
