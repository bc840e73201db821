import { arnOf } from '../account.js';
import { forward } from '../http.js';

export function sns({ port }) {
  return {
    read({ body }) {
      const { Action, ...input } = Object.fromEntries(new URLSearchParams(String(body)));
      const need = {
        action: `sns:${Action.replace(/Batch$/, '')}`,
        resource: input.TopicArn ?? arnOf('sns', input.Name),
      };
      return { operation: Action, input, needs: [need] };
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
