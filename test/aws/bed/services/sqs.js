import { createHash, randomUUID } from 'node:crypto';
import { arnOf } from '../account.js';
import { awsJson, forwardJson, readJson, refuseJson } from './json-protocol.js';

export const requestUnit = (queue) => (queue.endsWith('.fifo') ? 'sqsFifoRequest' : 'sqsRequest');

function asIfSent({ Id, MessageBody }) {
  return {
    Id,
    MessageId: randomUUID(),
    MD5OfMessageBody: createHash('md5').update(MessageBody).digest('hex'),
  };
}

function repeatOf(entry) {
  return entry.MessageDeduplicationId ? { ...entry, MessageDeduplicationId: randomUUID() } : entry;
}

/** `traced` makes a call, and ties the messages that it sent to the trace header of their sender. */
export function sqs({ port, traced }) {
  async function sendBatch({ input, fault }, request) {
    const send = (Entries) => forwardJson(port, request, { ...input, Entries });
    if (fault === 'lose-messages')
      return { status: 200, output: { Successful: input.Entries.map(asIfSent) } };
    if (fault === 'repeat-messages') await send(input.Entries.map(repeatOf));
    if (fault !== 'partial') return send(input.Entries);
    const [{ Id }, ...rest] = input.Entries;
    const { Successful = [] } = rest.length > 0 ? (await send(rest)).output : {};
    return {
      status: 200,
      output: { Successful, Failed: [{ Id, SenderFault: false, Code: 'InternalError' }] },
    };
  }

  return {
    read(request) {
      const { operation, input } = readJson(request);
      const resource = arnOf('sqs', input.QueueName ?? input.QueueUrl.split('/').at(-1));
      return { operation, input, needs: [{ action: `sqs:${operation.replace(/Batch$/, '')}`, resource }] };
    },
    async answer(call, request) {
      call.units[requestUnit(call.needs[0].resource)] = Math.ceil(request.body.length / 65_536);
      const sending = call.operation === 'SendMessageBatch';
      const trace = request.headers['x-amzn-trace-id'];
      const { status, output } = await traced(trace, () =>
        sending ? sendBatch(call, request) : forwardJson(port, request, call.input),
      );
      return awsJson(status, output);
    },
    refuse: refuseJson,
  };
}
