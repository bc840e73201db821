import { jsonReply } from '../http.js';

/** The two calls to Lambda's own API that the smoke check makes. */
export function lambdaSettings({ stack, settings }) {
  return {
    read({ url }) {
      const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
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
    answer({ operation, input }) {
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
