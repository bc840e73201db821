import { answerEc2 } from '../../../databricks/ec2-wire.js';

const xml = (status, body) => ({ status, headers: { 'content-type': 'text/xml' }, body });

/** `market` holds the `rows` of spot prices, and the types' `shapes`. */
export function ec2({ market }) {
  return {
    read({ body }) {
      const input = new URLSearchParams(body.toString());
      return {
        operation: input.get('Action'),
        input,
        needs: [{ action: `ec2:${input.get('Action')}`, resource: '*' }],
      };
    },
    answer: ({ input }) => xml(200, answerEc2(input, market)),
    refuse(why) {
      const [status, code] =
        why === 'denied' ? [403, 'UnauthorizedOperation'] : [503, 'RequestLimitExceeded'];
      return xml(
        status,
        `<Response><Errors><Error><Code>${code}</Code><Message>${why}</Message></Error></Errors></Response>`,
      );
    },
  };
}
