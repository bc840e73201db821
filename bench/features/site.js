/** The project at one size, with `millrace dev` at work in it, and the ways to reach it. */
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { targetOfKey } from '../../dist/src/engine/store/keys.js';
import { sqliteTable } from '../../dist/src/local/sqlite-table.js';
import { airflowDags } from '../../dist/src/testing/index.js';
import { withDev } from '../dev.js';
import { inProject } from '../project.js';
import { projectFiles } from './files.js';
import { consoleWay } from './pages.js';
import { apiWay, cliWay, simulateWay } from './ways.js';

const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const WORK = ['run', 'action', 'backfill', 'change'];

/** They read the table, so that waiting costs `dev` nothing. */
function waitsOn(table) {
  async function until(isOver) {
    const began = performance.now();
    // The second look is for work that one record hands to another.
    for (let looks = 0; looks < 2; looks = (await isOver()) ? looks + 1 : 0)
      await delay(looks ? 5 : 5 + (performance.now() - began) / 50);
  }
  const isCalm = async () => (await table.due(Date.now())).length === 0;
  const isAtWork = (key) => key.due <= Date.now() || WORK.includes(targetOfKey(key)?.kind);
  return {
    calm: () => until(isCalm),
    finish: () => until(async () => !(await table.due(Number.MAX_SAFE_INTEGER)).some(isAtWork)),
  };
}

async function importProject(root) {
  const fresh = async (file) => (await import(`${pathToFileURL(file)}?${performance.now()}`)).default;
  const files = readdirSync(join(root, 'dags')).map((name) => join(root, 'dags', name));
  const own = await Promise.all(files.filter((file) => file.endsWith('.js')).map(fresh));
  return {
    dags: files.some((file) => file.endsWith('.py')) ? [...own, ...(await airflowDags())] : own,
    config: await fresh(join(root, 'millrace.config.js')),
  };
}

export function withSite(times, page, use) {
  return inProject([], {}, (root) => {
    function write(files) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), text);
      }
    }
    rmSync(join(root, 'dags'), { recursive: true });
    write(projectFiles(times));
    mkdirSync(join(root, 'node_modules'));
    symlinkSync(REPOSITORY, join(root, 'node_modules/millrace'));
    symlinkSync(join(REPOSITORY, 'node_modules/zod'), join(root, 'node_modules/zod'));

    return withDev(root, async ({ url, untilSaid }) => {
      await untilSaid(/Scheduling/);
      const table = sqliteTable(join(root, '.millrace/state.db'));
      try {
        const waits = waitsOn(table);
        const API = apiWay(url, waits);
        await API.deploy();
        const ways = {
          CLI: cliWay(root, waits, API),
          API,
          Console: page && consoleWay(page, url, API),
          simulate: await simulateWay(() => importProject(root)),
        };
        await ways.Console?.dags();
        return await use({ root, times, ways, write });
      } finally {
        table.close();
      }
    });
  });
}
