import { onTestFinished } from 'vitest';
import { builtConsole } from '../../dist/src/api/site-paths.js';
import { remoteOperations } from '../../src/api/client.ts';
import { serveOnLoopback } from '../../src/api/loopback-server.ts';
import { deployedEngine } from '../support/deployed-engine.js';

export const NOW = '2024-01-02T00:00Z';

/** The console before the real engine on a virtual clock. The engine works only when `work` is called. */
export async function served(open, dags, { config, ...options } = {}) {
  const { engine, runUntil } = await deployedEngine(dags, Date.parse(NOW), config);
  const server = await serveOnLoopback({
    port: 0,
    engine: () => engine,
    user: 'tester',
    site: { folder: builtConsole() },
    onError: console.error,
  });
  onTestFinished(() => server.close());
  const work = (until) => runUntil(until ? Date.parse(until) : engine.clock.now());
  await work();
  const page = await open(server.url, options);
  return { page, work, engine, api: remoteOperations(server.url, {}), dialog: page.getByRole('dialog') };
}

export const rowsOf = (page, label) =>
  page.getByRole('region', { name: label, exact: true }).locator('tbody tr');

/** The next request to a path reaches the server, and its answer is lost. */
export function loseReply(page, path) {
  return page.route(
    path,
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
}
