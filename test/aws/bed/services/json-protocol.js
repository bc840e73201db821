/** What the services that speak AWS's JSON protocol have in common. */
import { forward, jsonReply } from '../http.js';

export const awsJson = (status, body) => jsonReply(status, body, 'application/x-amz-json-1.0');

export function readJson({ headers, body }) {
  return { operation: headers['x-amz-target'].split('.').at(-1), input: JSON.parse(body) };
}

export function refuseJson(why) {
  const type = why === 'denied' ? 'AccessDeniedException' : 'ThrottlingException';
  return awsJson(400, { __type: type, message: `The call was ${why}.` });
}

export async function forwardJson(port, request, input) {
  const { status, body } = await forward(port, { ...request, body: JSON.stringify(input) });
  return { status, output: body.length > 0 ? JSON.parse(body) : {} };
}
