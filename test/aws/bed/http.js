import { once } from 'node:events';
import { Agent, createServer, request as httpRequest } from 'node:http';

const agent = new Agent({ keepAlive: true });

async function bodyOf(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export const jsonReply = (status, body, type = 'application/json') => ({
  status,
  headers: { 'content-type': type },
  body: JSON.stringify(body),
});

/** Serves on loopback. `answer` gets a whole request and gives a whole reply, or none to cut the connection. */
export async function serve(answer, onError) {
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { method, url, headers } = incoming;
    // A caller that is killed in mid-request is no fault of the bed.
    const body = await bodyOf(incoming).catch(() => undefined);
    const reply = body && (await answer({ method, url, headers, body }).catch(onError));
    if (!reply) return void response.destroy();
    // The SDK would take the real date for a skewed clock, and retry.
    response.sendDate = false;
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

const without = (headers, ...names) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));

export async function forward(port, { method, url, headers, body }) {
  const sent = {
    ...without(headers, 'transfer-encoding', 'expect'),
    'content-length': Buffer.byteLength(body),
  };
  const outgoing = httpRequest({ host: '127.0.0.1', port, method, path: url, headers: sent, agent });
  const [reply] = await once(outgoing.end(body), 'response');
  const kept = without(reply.headers, 'date', 'transfer-encoding', 'connection', 'keep-alive');
  return { status: reply.statusCode, headers: kept, body: await bodyOf(reply) };
}
