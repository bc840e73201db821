/** The console's pages in Chromium. */
import { findChromium, launchChromium } from '../../test/browser/chromium.js';

/** Runs in the page. `settled` resolves once two frames in a row have had every answer that the page asked for. */
function installProbe() {
  const { fetch } = window;
  let [asked, answered] = [0, 0];
  window.fetch = async (...details) => {
    asked++;
    try {
      const response = await fetch(...details);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      answered++;
    }
  };
  window.settled = new Promise((resolve) => {
    function look(calm) {
      if (calm === 2) return resolve(document.querySelector('main').innerText);
      const isCalm = asked > 0 && asked === answered && !document.querySelector('.loading');
      requestAnimationFrame(() => look(isCalm ? calm + 1 : 0));
    }
    look(0);
  });
}

/** `page` is absent if the console is not wanted, or if there is no Chromium. */
export async function withBrowser(isWanted, use) {
  if (isWanted && !findChromium()) console.log('The console is skipped: it needs Chromium.');
  if (!isWanted || !findChromium()) return use(undefined);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(installProbe);
    return await use(page);
  } finally {
    await browser.close();
  }
}

/** The page that shows each command's answer. */
export function consoleWay(page, url, direct) {
  async function open(path) {
    await page.goto(url + path, { waitUntil: 'commit', timeout: 0 });
    const text = await page.evaluate(() => window.settled);
    // An open page would go on asking, during the cases after it.
    await page.goto('about:blank');
    if (/could not be shown|no such page/.test(text)) throw new Error(`${path}: ${text}`);
  }
  const latestRun = async (dag) => `/dags/${dag}/runs/${(await direct.latest(dag)).run}`;
  const panel = async (dag, task) => open(`${await latestRun(dag)}/tasks/${task}`);
  const view = (name) => (dag) => open(`/dags/${dag}/${name}`);
  const section = (name) => () => open(`/operations/${name}`);
  return {
    name: 'Console',
    direct,
    dags: () => open('/'),
    status: view(''),
    showRun: async (dag) => open(await latestRun(dag)),
    graph: view('graph'),
    timeline: view('gantt'),
    trends: view('charts'),
    calendar: view('calendar'),
    why: (dag, { task }) => panel(dag, task),
    items: panel,
    logs: panel,
    output: panel,
    previewBackfill: (dag, { from, to }) => open(`/backfills/new?dag=${dag}&from=${from}&to=${to}`),
    previewRefresh: () => open('/backfills/refresh'),
    backfills: () => open('/backfills'),
    datasets: () => open('/datasets'),
    stale: () => open('/datasets'),
    deadlines: section('deadlines'),
    pools: section('pools'),
    events: section('events'),
    audit: section('audit'),
    diff: (from) => open(`/operations/releases?from=${from}`),
  };
}
