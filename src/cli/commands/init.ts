import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import type { Invocation } from '../invocation.ts';
import { exitCodes } from '../terminal.ts';

const TEMPLATES = fileURLToPath(new URL('../../../../templates', import.meta.url));
const IGNORED = ['node_modules/', '.millrace/', '.env', '/data/', 'cdk.out/'];

/** Writes what is missing, and overwrites nothing. */
export function init(invocation: Invocation): Promise<number> {
  const { root, dags } = invocation.paths;
  const files: [template: string, path: string][] = [
    ['dags/hello.ts', join(dags, 'hello.ts')],
    ['millrace.config.ts', join(root, 'millrace.config.ts')],
    ['tsconfig.json', join(root, 'tsconfig.json')],
    ['cdk.json', join(root, 'cdk.json')],
    ['infra/app.mjs', join(root, 'infra/app.mjs')],
  ];
  // Two projects in one account must not deploy over each other.
  const stack = ['Millrace', ...(basename(root).match(/[A-Za-z0-9]+/g) ?? [])].join('-').slice(0, 60);
  const filled = (text: string): string =>
    text
      .replace("'STACK'", `'${stack}'`)
      .replace("'./dags'", () => inspect(`./${relative(root, dags)}`, { breakLength: Infinity }));
  const written: string[] = [];
  const kept: string[] = [];
  for (const [template, path] of files) {
    const exists = existsSync(path);
    (exists ? kept : written).push(relative(root, path));
    if (exists) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, filled(readFileSync(join(TEMPLATES, template), 'utf8')));
  }
  if (extendGitignore(join(root, '.gitignore'))) written.push('.gitignore');

  invocation.show({ written, kept }, () =>
    [
      ...written.map((file) => `Wrote ${file}`),
      ...kept.map((file) => `Kept ${file}, which was already there`),
      'Next: npx millrace run hello',
    ].join('\n'),
  );
  return Promise.resolve(exitCodes.done);
}

function extendGitignore(path: string): boolean {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const missing = IGNORED.filter((line) => !text.split(/\r?\n/).includes(line));
  if (missing.length > 0)
    appendFileSync(path, `${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`);
  return missing.length > 0;
}
