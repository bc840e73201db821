import { jsonReply } from '../http.js';

/** Lambda's own API: a call of a function, and the two questions that the smoke check asks. */
export function lambdaApi({ stack, settings, lambda }) {
  return {
    read({ url, body }) {
      const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
      if (pathname.endsWith('/invocations')) {
        const resource = decodeURIComponent(pathname.split('/')[3]);
        return {
          operation: 'Invoke',
          input: { resource, event: JSON.parse(body) },
          needs: [{ action: 'lambda:InvokeFunction', resource }],
        };
      }
      const operation = {
        'account-settings': 'GetAccountSettings',
        'event-source-mappings': 'ListEventSourceMappings',
      }[pathname.split('/')[2]];
      if (!operation) throw new Error(`The bed does not serve Lambda's ${pathname}.`);
      return {
        operation,
        input: Object.fromEntries(searchParams),
        needs: [{ action: `lambda:${operation}`, resource: '*' }],
      };
    },
    async answer({ operation, input }) {
      if (operation === 'Invoke') {
        const { refused, error, result } = await lambda.invoke(input.resource, input.event);
        if (refused) return this.refuse(refused);
        const reply = jsonReply(200, error ? { errorMessage: error } : result);
        return error ? { ...reply, headers: { 'x-amz-function-error': 'Unhandled' } } : reply;
      }
      if (operation === 'GetAccountSettings') {
        const { quota } = settings;
        return jsonReply(200, {
          AccountLimit: { ConcurrentExecutions: quota, UnreservedConcurrentExecutions: quota },
        });
      }
      const mappings = stack()
        .ofType('AWS::Lambda::EventSourceMapping')
        .map(({ properties }) => properties);
      return jsonReply(200, {
        EventSourceMappings: mappings.filter(({ FunctionName }) => FunctionName === input.FunctionName),
      });
    },
    refuse(why) {
      const [status, type] =
        why === 'denied' ? [403, 'AccessDeniedException'] : [429, 'TooManyRequestsException'];
      return jsonReply(status, { __type: type, message: `The call was ${why}.` });
    },
  };
}
