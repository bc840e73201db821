import { arnOf } from '../account.js';
import { forward } from '../http.js';

export function sns({ port, stack }) {
  return {
    read({ body }) {
      const { Action, ...input } = Object.fromEntries(new URLSearchParams(String(body)));
      const need = {
        action: `sns:${Action.replace(/Batch$/, '')}`,
        resource: input.TopicArn ?? arnOf('sns', input.Name),
      };
      const key = Action === 'Publish' && stack().named(input.TopicArn).properties.KmsMasterKeyId;
      const ofKey = key
        ? ['kms:GenerateDataKey', 'kms:Decrypt'].map((action) => ({ action, resource: key }))
        : [];
      return { operation: Action, input, needs: [need, ...ofKey] };
    },
    answer(call, request) {
      if (call.operation === 'Publish') call.units.snsPublish = 1;
      return forward(port, request);
    },
    refuse(why) {
      const [status, code] = why === 'denied' ? [403, 'AuthorizationError'] : [400, 'Throttling'];
      const body = `<ErrorResponse><Error><Type>Sender</Type><Code>${code}</Code></Error></ErrorResponse>`;
      return { status, headers: { 'content-type': 'text/xml' }, body };
    },
  };
}
