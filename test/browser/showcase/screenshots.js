/** Usage: node test/browser/showcase/screenshots.js FOLDER [VIEW...]. Each view, in light and in dark. */
import { join } from 'node:path';
import { launchChromium } from '../chromium.js';
import { startShowcase } from './showcase.js';

const [folder, ...wanted] = process.argv.slice(2);
const { url, views, close } = await startShowcase();
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 820 } });
  for (const name of wanted.length > 0 ? wanted : Object.keys(views)) {
    const [path, ready] = views[name];
    await page.goto(url + path);
    await page.waitForSelector(ready);
    await page.waitForFunction(
      () => !document.querySelector('.loading') && document.fonts.status === 'loaded',
    );
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await page.waitForSelector(`[data-theme=${colorScheme}]`);
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  }
} finally {
  await browser.close();
  await close();
}
