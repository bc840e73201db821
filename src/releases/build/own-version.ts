import { createRequire } from 'node:module';

/** Of the installed package. */
export function ownVersion(): string {
  return (createRequire(import.meta.url)('../../../../package.json') as { version: string }).version;
}
