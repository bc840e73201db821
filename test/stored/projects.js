/** The project of a version is `project/`, with what each version up to it has `added/`. Neither changes once released. */
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { inRepo } from '../aws/bed/project.js';

export const compareVersions = (a, b) => a.localeCompare(b, 'en', { numeric: true });

/** `place` is `local` or `aws`. */
export function copyProject(version, place, into) {
  const added = readdirSync(inRepo('test/stored/added'))
    .filter((one) => compareVersions(one, version) <= 0)
    .sort(compareVersions)
    .flatMap((one) => [`added/${one}/everywhere`, `added/${one}/${place}`]);
  for (const folder of ['project', ...added].map((path) => inRepo(`test/stored/${path}`)))
    if (existsSync(folder)) cpSync(folder, into, { recursive: true });
  return into;
}
