/** `millrace dev` with four slots, driven through its HTTP API. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { MILLRACE } from './project.js';

export const SLOTS = 4;

export async function until(check) {
  for (; ; await delay(250)) {
    const value = await check();
    if (value) return value;
  }
}

/** Its output goes to a file, as a reader that woke for each line would take one of two cores from it. */
export async function withDev(root, measure) {
  const log = `${root}.log`;
  const output = openSync(log, 'w');
  const dev = spawn(process.execPath, [MILLRACE, 'dev', '--port', '0', '--slots', String(SLOTS)], {
    cwd: root,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  const exited = once(dev, 'exit');
  const untilSaid = (pattern) =>
    until(() => {
      const said = readFileSync(log, 'latin1');
      if (dev.exitCode !== null) throw new Error(said);
      return pattern.exec(said);
    });
  try {
    const [url] = await untilSaid(/http:\/\/127\.0\.0\.1:\d+/);
    const api = async (path, method) => (await fetch(`${url}/api/dags/${path}`, { method })).json();
    return await measure({ dev, url, api, untilSaid });
  } finally {
    dev.kill('SIGCONT');
    dev.kill();
    await exited;
    rmSync(log);
  }
}

async function refuseMistakes(url) {
  const { items } = await (await fetch(`${url}/api/mistakes`)).json();
  if (items.length > 0) throw new Error(`${items[0].file}: ${items[0].message}`);
}

/** Resolves to the milliseconds from the request for a run to the end that the engine recorded for it. */
export async function runToEnd({ url, api, untilSaid }, dag) {
  let began;
  const run = await until(async () => {
    began = Date.now();
    // The DAG is unknown until its file has loaded.
    return (await api(`${dag}/trigger`, 'POST')).run ?? refuseMistakes(url);
  });
  await untilSaid(new RegExp(`${dag} ${run}: (?!running)`));
  const { state, endedAt } = (await api(dag)).runs.find((one) => one.run === run);
  if (state !== 'success') throw new Error(`A run of ${dag} ended as ${state}.`);
  return Date.parse(endedAt) - began;
}
