/** The console in Chromium, against `millrace dev`. Each load is a first visit, with nothing cached. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { blankRun } from '../dist/src/core/run/run.js';
import { keyAt } from '../dist/src/core/time/timeline.js';
import { readDag } from '../dist/src/engine/reads/known-dag.js';
import { viewGrid } from '../dist/src/engine/queries/grid.js';
import { runRecords } from '../dist/src/engine/records/runs.js';
import { openWorkspace } from '../dist/src/local/workspace.js';
import { findChromium, launchChromium } from '../test/browser/chromium.js';
import { runToEnd, withDev } from './dev.js';
import { mono } from './graphs.js';
import { inProject, median } from './project.js';

const DAY = 86_400_000;
const LOADS = 5;
const CLICKS = 11;
/** For this long, Chromium keeps both cores busy with making a new profile and its window. */
const SETTLE_MS = 800;
const ITEMS = `import { dag } from 'millrace';
export default dag('items', (d) => {
  const list = d.task('list', () => Array.from({ length: 100_000 }, (_, at) => 'file-' + at));
  d.task('load', { each: list }, () => {});
});`;
const OPTIONS = { schedule: '@daily', startPaused: true };

function addDag(root, id, tasks) {
  const source = `import { dag } from 'millrace';
export default dag('${id}', ${JSON.stringify(OPTIONS)}, (d) => {
  for (const { id, after } of ${JSON.stringify(tasks)}) d.task(id, { after }, () => {});
});`;
  writeFileSync(join(root, `dags/${id}.js`), source);
}

/** Writes finished runs straight to the table. In one of seven, a task has failed. */
async function addHistory(engine, id, count) {
  const { graph } = await readDag(engine, id);
  const today = Math.floor(Date.now() / DAY) * DAY;
  const size = graph.spec.tasks.length;
  const writes = Array.from({ length: count }, (_, back) => {
    const interval = { start: today - (back + 1) * DAY, end: today - back * DAY, zone: 'UTC' };
    const failed = back % 7 === 3;
    const value = {
      ...blankRun(graph, keyAt(interval.start), interval, {
        id: 'bench',
        origin: 'schedule',
        at: interval.end,
      }),
      status: {
        state: failed ? 'failed' : 'success',
        startedAt: interval.end,
        endedAt: interval.end + (60 + (back % 13)) * 60_000,
      },
      phases: (failed ? `${'s'.repeat(back % 20)}f` : '').padEnd(size, 's'),
    };
    return runRecords.add(engine.table, { dag: id, run: value.id }, value);
  });
  await Promise.all(writes);
}

async function recordsForGrid(engine, id) {
  let records = 0;
  const counted = (name) => async (asked) => {
    const found = await engine.table[name](asked);
    records += [found].flat().length;
    return found;
  };
  const table = { get: counted('get'), getMany: counted('getMany'), range: counted('range') };
  await viewGrid({ ...engine, table }, await readDag(engine, id), { limit: 100 });
  return records;
}

/** Runs in the page. It resolves to the time at which a frame that holds the selector has been drawn. */
function installProbe() {
  window.drawn = (selector) =>
    new Promise((resolve) => {
      const look = () =>
        document.querySelector(selector)
          ? setTimeout(() => resolve(performance.now()))
          : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
}

async function newPage(browser, settleMs = SETTLE_MS) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(installProbe);
  await delay(settleMs);
  return page;
}

/** The median time from navigation to the selector, and then whatever `more` measures on the last page. */
async function load(browser, url, selector, more, settleMs) {
  const times = [];
  for (;;) {
    const page = await newPage(browser, settleMs);
    await page.addInitScript(`window.loaded = drawn(${JSON.stringify(selector)});`);
    await page.goto(url, { waitUntil: 'commit' });
    const isLast = times.push(await page.evaluate(() => window.loaded)) === LOADS;
    const rest = isLast && (await more?.(page));
    await page.close();
    if (isLast) return [median(times), rest];
  }
}

/** From the press on a cell to the frame that holds a selector. */
async function clickTime(page, cell, selector) {
  const { x, y } = await page.locator(cell).boundingBox();
  await page.evaluate((awaited) => {
    window.answered = new Promise((resolve) => {
      addEventListener(
        'pointerdown',
        async ({ timeStamp }) => resolve((await window.drawn(awaited)) - timeStamp),
        {
          once: true,
        },
      );
    });
  }, selector);
  await page.mouse.click(x + 12, y + 12);
  return page.evaluate(() => window.answered);
}

/** Each lasts until the task's state has come from the server. */
async function clickTimes(page) {
  const times = [];
  for (let row = 0; row < CLICKS; row++) {
    const answer = `.split:has([aria-rowindex="${row + 2}"][aria-selected=true]) .panel .badge`;
    times.push(await clickTime(page, `#cell_${row}_${98 - row}`, answer));
  }
  return times;
}

/** From the press on the cell of 100,000 items to the frame that lists the first of them. Each is the first on its page. */
async function itemsTime(browser, url) {
  const times = [];
  while (times.length < LOADS) {
    const page = await newPage(browser);
    await page.goto(`${url}/dags/items`);
    times.push(await clickTime(page, '#cell_1_0', '.panel .items li'));
    await page.close();
  }
  return median(times);
}

/** Frames a second during a drag, for the whole graph and then close enough to read, whichever is less. */
async function panRate(page) {
  const rates = [];
  for (const zooms of [0, 6]) {
    for (let zoom = 0; zoom < zooms; zoom++) await page.getByLabel('Zoom in').click();
    await page.mouse.move(600, 500);
    await page.mouse.down();
    await page.evaluate(() => {
      const frames = (window.stamps = []);
      const note = (at) => frames.push(at) && window.stamps === frames && requestAnimationFrame(note);
      requestAnimationFrame(note);
    });
    await page.mouse.move(840, 560, { steps: 60 });
    const frames = await page.evaluate(() => window.stamps);
    await page.mouse.up();
    rates.push((1000 * (frames.length - 1)) / (frames.at(-1) - frames[0]));
  }
  return Math.min(...rates);
}

function scriptKb(page) {
  return page.evaluate(() => {
    const scripts = performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js'));
    return scripts.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000;
  });
}

async function measure(browser, engine, dev, graphs) {
  const { url } = dev;
  await addHistory(engine, 'bench', 100);
  await addHistory(engine, 'old', 5_000);
  const figures = {};
  [, figures['Console: gzipped script of the first page, KB']] = await load(browser, url, 'table', scriptKb);
  for (const [id, history] of [
    ['bench', '100'],
    ['old', '5,000'],
  ]) {
    const [ms, clicks] = await load(browser, `${url}/dags/${id}`, '[role=gridcell]', clickTimes);
    figures[`Console: grid of mono-1400, ${history} runs stored, ms`] = ms;
    figures[`Console: records read for it, ${history} runs stored`] = await recordsForGrid(engine, id);
    figures[`Console: click on a cell, ${history} runs stored, ms`] = median(clicks);
    figures[`Console: first click, opening the panel, ${history} runs, ms`] = clicks[0];
  }
  const [atOnce] = await load(browser, `${url}/dags/bench`, '[role=gridcell]', undefined, 0);
  figures['Console: that grid while its window is still opening, ms'] = atOnce;
  for (const [name, id] of Object.entries(graphs)) {
    const [ms, rate] = await load(browser, `${url}/dags/${id}/graph`, '[data-painted]', panRate);
    figures[`Console: graph of ${name}, ms`] = ms;
    figures[`Console: panning ${name}, frames a second`] = rate;
  }
  await runToEnd(dev, 'items');
  figures['Console: panel of a task of 100,000 items, ms'] = await itemsTime(browser, url);
  return figures;
}

async function benchConsole() {
  if (!findChromium()) {
    console.log('The console is skipped: it needs Chromium.');
    return {};
  }
  return inProject(mono, { options: OPTIONS }, async (root) => {
    const graphs = { 'mono-1400': 'bench' };
    addDag(root, 'old', mono);
    writeFileSync(join(root, 'dags/items.js'), ITEMS);
    if (process.env.GRAPHS) {
      addDag(root, 'tuva', JSON.parse(readFileSync(join(process.env.GRAPHS, 'tuva-dbt.json'), 'utf8')).tasks);
      graphs['tuva-dbt'] = 'tuva';
    } else
      console.log('The graph of tuva-dbt is skipped: set GRAPHS to the folder that holds tuva-dbt.json.');

    return withDev(root, async (dev) => {
      await dev.untilSaid(new RegExp(`Scheduling ${Object.keys(graphs).length + 2} DAGs`));
      const browser = await launchChromium();
      const workspace = openWorkspace({ root, dags: join(root, 'dags'), home: join(root, '.millrace') });
      try {
        return await measure(browser, workspace.engine, dev, graphs);
      } finally {
        await browser.close();
        workspace.close();
      }
    });
  });
}

export const benchmarks = { console: benchConsole };
