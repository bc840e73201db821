import { arnOf } from '../account.js';
import { jsonReply } from '../http.js';
import { restError } from './remote-work.js';

/** Lambda's own API: a call of a function, its timeout, and the account's quota. */
export function lambdaApi({ settings, lambda }) {
  /** Functions outside the stack, by name: `{ timeout, handler(event, clientContext) }`. A handler gives JSON as text. */
  const otherFunctions = new Map();
  const nameIn = (resource) => resource.split(':')[6];

  async function invokeOther({ resource, event, context }) {
    const headers = {
      'x-amzn-requestid': 'request-1',
      'x-amz-log-result': btoa('END RequestId: request-1\n'),
    };
    try {
      return {
        status: 200,
        headers,
        body: await otherFunctions.get(nameIn(resource)).handler(event, context),
      };
    } catch ({ name, message }) {
      const body = JSON.stringify({ errorType: name, errorMessage: message });
      return { status: 200, headers: { ...headers, 'x-amz-function-error': 'Unhandled' }, body };
    }
  }

  return {
    otherFunctions,
    read({ url, body, headers }) {
      const { pathname } = new URL(url, 'http://127.0.0.1');
      const [, , , name = '', part] = pathname.split('/').map(decodeURIComponent);
      const resource = name.startsWith('arn:') ? name : arnOf('lambda', `function:${name}`);
      if (part === 'invocations') {
        const context = JSON.parse(atob(headers['x-amz-client-context'] ?? '') || '{}');
        return {
          operation: 'Invoke',
          input: { resource, event: JSON.parse(body), context },
          needs: [{ action: 'lambda:InvokeFunction', resource }],
        };
      }
      if (part === 'configuration') {
        const operation = 'GetFunctionConfiguration';
        return { operation, input: { resource }, needs: [{ action: `lambda:${operation}`, resource }] };
      }
      if (!pathname.includes('/account-settings'))
        throw new Error(`The bed does not serve Lambda's ${pathname}.`);
      const operation = 'GetAccountSettings';
      return { operation, input: {}, needs: [{ action: `lambda:${operation}`, resource: '*' }] };
    },
    async answer({ operation, input }) {
      const name = nameIn(input.resource ?? '');
      if (name === 'absent') return restError(404, 'ResourceNotFoundException', 'Function not found.');
      if (operation === 'GetFunctionConfiguration')
        return jsonReply(200, { Timeout: otherFunctions.get(name).timeout });
      if (operation === 'Invoke') {
        if (otherFunctions.has(name)) return invokeOther(input);
        const { refused, error, result } = await lambda.invoke(input.resource, input.event);
        if (refused) return this.refuse(refused);
        const reply = jsonReply(200, error ? { errorMessage: error } : result);
        return error ? { ...reply, headers: { 'x-amz-function-error': 'Unhandled' } } : reply;
      }
      const { quota } = settings;
      return jsonReply(200, {
        AccountLimit: { ConcurrentExecutions: quota, UnreservedConcurrentExecutions: quota },
      });
    },
    refuse(why) {
      const [status, type] =
        why === 'denied' ? [403, 'AccessDeniedException'] : [429, 'TooManyRequestsException'];
      return jsonReply(status, { __type: type, message: `The call was ${why}.` });
    },
  };
}
