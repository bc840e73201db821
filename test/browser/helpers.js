import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createProject, until } from '../support/project.js';
import { launchChromium } from './chromium.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Runs in the page. It still updates by itself, but a test need not wait seconds for that. */
function hurryTimers() {
  for (const name of ['setTimeout', 'setInterval']) {
    const usual = window[name];
    window[name] = (callback, ms, ...rest) =>
      usual(callback, ms >= 1_000 && ms <= 5_000 ? ms / 4 : ms, ...rest);
  }
}

/** Gives each test of a file a page. The test fails if that throws, breaks its policy, or asks another host. */
export function usePages() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async (baseURL, { allowed = [], ...options } = {}) => {
    const context = await browser.newContext({
      baseURL,
      viewport: { width: 1280, height: 720 },
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(60_000);
    await context.addInitScript(hurryTimers);
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) =>
        [baseURL, ...allowed].includes(new URL(request.url()).origin) || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}

/** A project under the real `millrace dev`. */
export async function startDev(files) {
  const project = createProject(files);
  const dev = project.start('dev', '--port', '0');
  await dev.said('Scheduling');
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr)?.[0]);
  return { project, dev, url };
}

export function shows(within, text) {
  return within.getByText(text).first().waitFor();
}

export function press(within, name) {
  return within.getByRole('button', { name, exact: typeof name === 'string' }).click();
}

/** Waits until a panel or a page says that its subject is in a state. */
export function reaches(within, state) {
  return within.getByRole('status').getByText(state, { exact: true }).waitFor();
}

/** What axe finds serious or critical. */
export async function seriousFindings(page, rules) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate(
    (runOnly) => window.axe.run({ runOnly, resultTypes: ['violations'] }),
    rules,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes: [first] }) => `${id}: ${first.html.slice(0, 200)} ${first.failureSummary}`);
}
