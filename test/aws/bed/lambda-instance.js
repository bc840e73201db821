import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const RUNTIME = readFileSync(new URL('lambda-runtime.js', import.meta.url), 'utf8');

/** One process of a function, with a scratch folder of its own and none of the test's variables. */
export function startInstance({ name, code, handler, timeout, environment }, scratch, onLine) {
  const home = scratch.folder({ 'runtime.mjs': RUNTIME });
  const env = {
    PATH: process.env.PATH,
    TZ: 'UTC',
    TMPDIR: scratch.folder(),
    AWS_LAMBDA_FUNCTION_NAME: name,
    LAMBDA_TASK_ROOT: code,
    _HANDLER: handler,
    ...environment,
  };
  const child = fork(join(home, 'runtime.mjs'), { cwd: code, env, execArgv: [], silent: true });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', onLine);
  let answer;
  child.on('message', (reply) => answer?.(reply));
  const ended = once(child, 'exit').then(([status, signal]) =>
    answer?.({ error: `Runtime exited: ${signal ?? status}` }),
  );
  const kill = () => (child.kill('SIGKILL'), ended);
  return {
    async invoke(event, trace) {
      const timer = setTimeout(kill, timeout);
      const reply = await new Promise((resolve) => {
        answer = resolve;
        child.send({ event, trace, timeout, requestId: randomUUID() }, () => undefined);
      });
      clearTimeout(timer);
      return reply;
    },
    isAlive: () => !child.killed && child.exitCode === null && child.signalCode === null,
    kill,
  };
}
