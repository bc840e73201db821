/** Usage: node test/browser/showcase/screenshots.js FOLDER [VIEW...]. Each view, in light and in dark, and on a phone too. */
import { join } from 'node:path';
import { launchChromium } from '../chromium.js';
import { startShowcase } from './showcase.js';

const [folder, ...wanted] = process.argv.slice(2);
const { url, views, close } = await startShowcase();
/** These need a press of a button. */
const all = {
  ...views,
  clear: [views.task[0], '.preview .text', 'Clear'],
  confirm: [`${views.form[0]}&rerun=yes`, '.figures', 'Preview'],
  typo: [
    `${views.form[0].replace('marts', 'mrats')}&conf={region}`,
    'textarea[aria-invalid=true]',
    'Preview',
  ],
};
const browser = await launchChromium();
try {
  const page = await browser.newPage();
  const names = wanted.length > 0 ? wanted : Object.keys(all);
  for (const [name, suffix, width] of names.flatMap((one) => [
    [one, '', 1440],
    [one, '-phone', 390],
  ])) {
    await page.setViewportSize({ width, height: 856 });
    const [path, ready, button] = all[name];
    await page.goto(url + path);
    if (button) await page.getByRole('button', { name: button }).click();
    await page.waitForSelector(ready);
    await page.waitForFunction(
      () => !document.querySelector('.loading') && document.fonts.status === 'loaded',
    );
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await page.waitForSelector(`[data-theme=${colorScheme}]`);
      await page.screenshot({ path: join(folder, `${name}${suffix}-${colorScheme}.png`) });
    }
  }
} finally {
  await browser.close();
  await close();
}
