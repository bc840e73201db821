import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { isEmailAddress } from '../../core/base/email.ts';
import { InputError } from '../../core/base/errors.ts';
import type { Invocation } from '../invocation.ts';
import { ask, exitCodes, tell } from '../terminal.ts';

const TEMPLATES = fileURLToPath(new URL('../../../../templates', import.meta.url));
const IGNORED = ['node_modules/', '.millrace/', '.env', '/data/', 'cdk.out/'];

const APP = 'infra/app.mjs';
const NO_EMAIL = 'email: undefined';

type Copy = [template: string, path: string];

const quoted = (text: string): string => inspect(text, { breakLength: Infinity });

/** Writes what is missing, which may be the address in an app that it wrote before. It overwrites nothing. */
export async function init(
  invocation: Invocation,
  options: { email?: string; python?: boolean },
): Promise<number> {
  const { root, dags } = invocation.paths;
  const app = join(root, APP);
  const known = existsSync(app) ? readFileSync(app, 'utf8') : undefined;
  const lacksEmail = known?.includes(NO_EMAIL) ?? true;
  const email = options.email?.trim() ?? (lacksEmail && !invocation.json ? await askForEmail() : undefined);
  if (email !== undefined && !isEmailAddress(email)) throw new InputError(notAnAddress(email));
  if (email !== undefined && !lacksEmail && !known?.includes(quoted(email)))
    throw new InputError(`${APP} is already there. Give Millrace the prop email: ${quoted(email)} in it.`);

  // A project that has the TypeScript starter gets the Python one beside it.
  const hello = join(dags, 'hello.ts');
  const hasOther = existsSync(hello) && !readFileSync(hello, 'utf8').includes('d.python');
  const starter = options.python && hasOther ? 'hello_python' : 'hello';
  const pythonStarter: Copy[] = [
    ['python/hello.ts', join(dags, `${starter}.ts`)],
    ['python/weather.py', join(root, 'jobs/weather.py')],
    ['python/pyrightconfig.json', join(root, 'pyrightconfig.json')],
  ];
  const files: Copy[] = [
    ...(options.python ? pythonStarter : [['dags/hello.ts', hello] satisfies Copy]),
    ['millrace.config.ts', join(root, 'millrace.config.ts')],
    ['tsconfig.json', join(root, 'tsconfig.json')],
    ['cdk.json', join(root, 'cdk.json')],
    [APP, app],
  ];
  // Two projects in one account must not deploy over each other.
  const stack = ['Millrace', ...(basename(root).match(/[A-Za-z0-9]+/g) ?? [])].join('-').slice(0, 60);
  const filled = (text: string): string =>
    text
      .replace("'STACK'", `'${stack}'`)
      .replace("dag('hello'", `dag('${starter}'`)
      .replace("'./dags'", () => quoted(`./${relative(root, dags)}`));
  const written: string[] = [];
  const kept: string[] = [];
  for (const [template, path] of files) {
    const before = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    let text = before ?? filled(readFileSync(join(TEMPLATES, template), 'utf8'));
    if (path === app && email) text = text.replace(NO_EMAIL, () => `email: ${quoted(email)}`);
    (text === before ? kept : written).push(relative(root, path));
    if (text === before) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  if (
    extendGitignore(
      join(root, '.gitignore'),
      options.python ? [...IGNORED, '.venv/', '__pycache__/'] : IGNORED,
    )
  )
    written.push('.gitignore');

  invocation.show({ written, kept }, () =>
    [
      ...written.map((file) => `Wrote ${file}`),
      ...kept.map((file) => `Kept ${file}, which was already there`),
      ...(email ? [`Once deployed, alarms go to ${email}. AWS will ask that address to confirm.`] : []),
      ...(lacksEmail && !email
        ? ['Nobody will hear alarms yet. Before a deploy: npx millrace init --email ADDRESS']
        : []),
      'To deploy, add the CDK: npm install --save-dev aws-cdk aws-cdk-lib constructs',
      `Next: npx millrace run ${starter}`,
    ].join('\n'),
  );
  return exitCodes.done;
}

function notAnAddress(text: string): string {
  return `"${text}" is not one email address, such as oncall@example.com.`;
}

async function askForEmail(): Promise<string | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  for (;;) {
    const answer = await ask('Which email address should hear of alarms on AWS? (Enter to skip) ');
    if (answer === '') return undefined;
    if (isEmailAddress(answer)) return answer;
    tell(notAnAddress(answer));
  }
}

function extendGitignore(path: string, ignored: readonly string[]): boolean {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const missing = ignored.filter((line) => !text.split(/\r?\n/).includes(line));
  if (missing.length > 0)
    appendFileSync(path, `${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`);
  return missing.length > 0;
}
