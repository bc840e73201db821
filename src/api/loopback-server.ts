import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import type { Context } from 'hono';
import { InputError } from '../core/base/errors.ts';
import { ApiError } from './api-error.ts';
import { type AppOptions, createApp } from './app.ts';
import { API_ROOT } from './roles.ts';

const ADDRESS = '127.0.0.1';
const USUAL_PORT = 4380;

export interface LoopbackOptions extends Omit<AppOptions, 'identify'> {
  /** Default: the usual one, or any other if that is taken. */
  port?: number;
  user: string;
  /** A request to the API waits for this. It is told whether the request changes something. */
  ready?: (changes: boolean) => Promise<void>;
}

export interface LoopbackServer {
  url: string;
  close(): Promise<void>;
}

/** Serves the API to this machine alone, with no sign-in. */
export async function serveOnLoopback({
  port,
  user,
  ready,
  ...options
}: LoopbackOptions): Promise<LoopbackServer> {
  const ownPort = (): number => (server.address() as AddressInfo).port;
  const app = createApp({
    ...options,
    identify(c) {
      refuseForeign(c, ownPort());
      return { name: user, role: 'operator', mayPush: true };
    },
  });
  const fetch = async (request: Request, bindings: object): Promise<Response> => {
    if (new URL(request.url).pathname.startsWith(`${API_ROOT}/`)) await ready?.(request.method !== 'GET');
    return app.fetch(request, bindings);
  };
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  const listen = (on: number): Promise<unknown> => once(server.listen(on, ADDRESS), 'listening');
  await listen(port ?? USUAL_PORT).catch((error: unknown) => {
    const { code = 'an error' } = error as NodeJS.ErrnoException;
    if (port === undefined) return listen(0);
    throw new InputError(`Port ${port} cannot be used (${code}). Choose another with --port.`);
  });
  return {
    url: `http://${ADDRESS}:${ownPort()}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** A web page can send a browser here, directly or under a name of its own that resolves to loopback. */
function refuseForeign(c: Context, port: number): void {
  const own = [ADDRESS, 'localhost'].map((name) => new URL(`http://${name}:${port}`));
  const [host, origin] = [c.req.header('host'), c.req.header('origin')];
  if (!own.some((url) => url.host === host?.toLowerCase()))
    throw new ApiError('forbidden', 'The Host is not this server.');
  if (origin !== undefined && !own.some((url) => url.origin === origin)) {
    throw new ApiError('forbidden', 'Requests from other sites are refused.');
  }
}
