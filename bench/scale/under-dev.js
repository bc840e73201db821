/** A host that is `millrace dev`, with four slots. CPU time and memory are the engine's own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import Database from 'libsql';
import { remoteOperations } from '../../dist/src/api/client.js';
import { sqliteTable } from '../../dist/src/local/sqlite-table.js';
import { openScratch } from '../../test/aws/bed/project.js';
import { MILLRACE } from '../project.js';
import { cpuSeconds, peakMb } from './usage.js';

const POLL_MS = 500;
const TICK_MS = 500;

export async function underDev(files, work) {
  const scratch = openScratch();
  const root = scratch.folder(files);
  const state = join(root, '.millrace/state.db');
  const dev = spawn(process.execPath, [MILLRACE, 'dev', '--slots', '4', '--port', '0'], {
    cwd: root,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(dev, 'exit');
  const seen = { runsEnded: 0 };
  createInterface({ input: dev.stderr }).on('line', (line) => {
    seen.url ??= /http:\S+/.exec(line)?.[0];
    seen.deployed ||= line.includes('Scheduling');
    if (/\): success$/.test(line)) seen.runsEnded++;
    if (line.includes('✗')) seen.error ??= line;
  });

  async function until(condition) {
    for (; !(await condition()); await delay(POLL_MS))
      if (seen.error ?? dev.exitCode !== null) throw new Error(seen.error ?? 'millrace dev has ended.');
  }

  /** A record's version counts its writes. */
  function totals() {
    const database = new Database(state, { readonly: true });
    const [writes] = database.prepare('SELECT sum(version) FROM records').raw().get();
    database.close();
    return { cpu: cpuSeconds(dev.pid), writes };
  }

  function since(before) {
    const { cpu, writes } = totals();
    return { 'CPU (s)': cpu - before.cpu, writes: writes - before.writes, 'peak (MB)': peakMb(dev.pid) };
  }

  try {
    await until(() => seen.deployed);
    return await work({
      api: remoteOperations(seen.url, {}),
      now: Date.now,
      until,
      tick: () => delay(TICK_MS),
      runsEnded: () => seen.runsEnded,
      sinceStart: () => since({ cpu: 0, writes: 0 }),
      meter: () => since.bind(undefined, totals()),
      async plant(rows) {
        const table = sqliteTable(state);
        for (let at = 0; at < rows.length; at += 5_000)
          await Promise.all(rows.slice(at, at + 5_000).map((row) => table.put(row)));
        table.close();
      },
    });
  } finally {
    dev.kill();
    await exited;
    scratch.remove();
  }
}
