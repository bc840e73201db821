import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server that gives these `[status, headers, body]` in turn, and then 200. It lasts until the test ends. */
export async function serveAnswers(answers = []) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    requests.push({ url: request.url, headers: request.headers, body: sent && JSON.parse(sent) });
    const [status, headers, body] = answers.shift() ?? [200];
    response.writeHead(status, { connection: 'close', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(() => resolve()));
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
