import { onTestFinished } from 'vitest';
import { builtConsole } from '../../dist/src/api/site-paths.js';
import { serveOnLoopback } from '../../src/api/loopback-server.ts';
import { operationsOn } from '../../src/api/operations.ts';
import { deployedEngine, deployGraphs } from '../support/deployed-engine.js';
import { usePages } from './helpers.js';

/** Gives each test the console in front of an engine on a virtual clock. The page's clock is set to the same time. */
export function useStage() {
  const open = usePages();
  return async (dags, now) => {
    const { engine, runUntil } = await deployedEngine(dags, Date.parse(now), {});
    const site = { folder: builtConsole() };
    const server = await serveOnLoopback({
      port: 0,
      user: 'tester',
      engine: () => engine,
      site,
      onError: console.error,
    });
    onTestFinished(() => server.close());
    return {
      api: operationsOn({ ...engine, actor: 'tester' }),
      deploy: (others) => deployGraphs(engine, others),
      work: (until) => runUntil(until ? Date.parse(until) : engine.clock.now()),
      async visit(path, options) {
        const page = await open(server.url, options);
        await page.clock.install({ time: engine.clock.now() });
        await page.goto(path);
        return page;
      },
    };
  };
}

/** Has the page read again all that it reads by itself within so many seconds. */
export function refresh(page, seconds = 6) {
  return page.clock.fastForward(seconds * 1_000);
}

/** Start, end and tasks, as the selection fills them in. */
export async function rangeInForm(page) {
  await page.getByRole('link', { name: 'Backfill these' }).click();
  return Promise.all(
    ['Start', 'End', 'Tasks'].map((name) => page.getByLabel(name, { exact: true }).inputValue()),
  );
}
