import { createApp } from '../../src/api/app.ts';
import { remoteOperations } from '../../src/api/client.ts';
import { serveOnLoopback } from '../../src/api/loopback-server.ts';
import { deployedEngine } from '../support/deployed-engine.js';
import { onTestFinished } from 'vitest';

const onError = (error) => {
  throw error;
};

/** The real engine on a virtual clock, with the API in front of it. */
export async function serve(dags, config = {}, now = '2023-09-19T12:00Z') {
  const { engine, runUntil } = await deployedEngine(dags, Date.parse(now), config);
  const server = await serveOnLoopback({ port: 0, engine: () => engine, user: 'tester', onError });
  onTestFinished(() => server.close());
  return {
    engine,
    url: server.url,
    api: remoteOperations(server.url, {}),
    work: (until = now) => runUntil(Date.parse(until)),
    appFor: (caller) => createApp({ engine: () => engine, identify: () => caller, onError }),
  };
}
