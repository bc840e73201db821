/** Where the console is. The construct opens these routes, and no other. */
import { fileURLToPath } from 'node:url';

export const ASSETS_ROOT = '/assets';

/** Each gives the same page, which then reads its own address. */
export const pagePaths = [
  '/',
  '/dags/{proxy+}',
  '/backfills',
  '/backfills/{proxy+}',
  '/datasets',
  '/operations',
  '/operations/{proxy+}',
];

/** Where `npm run build` leaves it, as seen from this file once it is built. */
export function builtConsole(): string {
  return fileURLToPath(new URL('../../console', import.meta.url));
}
