/** Real faults, done to the real command. Each scenario throws if anything is lost, and returns what it counted. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { CALLS_A_DAY, createPipeline, FILES } from './pipeline.js';
import { resultOf, witnessOf } from './witness.js';

/** The same backfill twice over: one that is left alone, and a witness that holds the other to its result. */
async function twins(folder, days, { smallDisk, files } = {}) {
  const calm = createPipeline(join(folder, 'calm'), days, { files });
  await succeed(calm.backfill());
  const pipeline = createPipeline(smallDisk ?? join(folder, 'disturbed'), days, {
    files,
    journal: join(folder, 'journal'),
  });
  const allowances = { diskFills: smallDisk !== undefined, logsDiffer: files === FILES.airflow };
  return { pipeline, witness: witnessOf(pipeline, await resultOf(calm), allowances) };
}

async function succeed(command) {
  assert.equal(await command.ended, 0, command.said);
}

function afterCalls(pipeline, command, count) {
  const goal = pipeline.calls().length + count;
  return command.until(() => pipeline.calls().length >= goal);
}

/** A day's `total` waits for all of the day before. */
function afterRun(pipeline, command, run) {
  const from = pipeline.calls().length;
  const isLaterTotal = ([id, task]) => id > run && task === 'total';
  return command.until(() =>
    pipeline
      .calls()
      .slice(from)
      .some((call) => isLaterTotal(call.split(' '))),
  );
}

function descendantsOf(root) {
  const listed = execFileSync('ps', ['-eo', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const pairs = listed.map((line) => line.trim().split(/\s+/).map(Number));
  const family = [root];
  for (const member of family)
    family.push(...pairs.flatMap(([pid, parent]) => (parent === member ? pid : [])));
  return family.slice(1);
}

/** Process ids are not reused this quickly, but some of the processes will have ended by themselves. */
function killAll(pids) {
  try {
    execFileSync('kill', ['-9', ...pids.map(String)], { stdio: 'ignore' });
  } catch (error) {
    if (error.status !== 1) throw error;
  }
}

/** A guard has done its work once no process has the project as its working folder. */
async function untilNoneIsLeft({ root }) {
  const worksThere = (pid) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/cwd`) === root;
    } catch {
      return false;
    }
  };
  while (fs.readdirSync('/proc').some(worksThere)) await delay(2);
}

/** One command is killed again and again: as it starts up, or among its tasks, and with or without its children. */
async function killOften(pipeline, random, count, start, check) {
  const counted = { kills: 0, atStartUp: 0, alone: 0, withChildren: 0, childrenFirst: 0, putOff: 0 };
  let startUp = 0;
  let atItsLimit;
  for (let kill = 0; kill < count; kill++) {
    const [began, command] = [performance.now(), start()];
    const early = startUp > 0 && !atItsLimit && random.chance(0.2);
    if (early) await delay(random.between(0, startUp));
    else {
      await afterCalls(pipeline, command, 1);
      startUp = Math.round(performance.now() - began);
      if (atItsLimit) {
        await afterRun(pipeline, command, atItsLimit);
        counted.putOff++;
      }
      await afterCalls(pipeline, command, random.between(0, 12));
      await delay(random.between(0, 5));
    }
    const how = random.pick(['alone', 'withChildren', 'childrenFirst']);
    if (how !== 'alone') {
      // Frozen, it starts no child between the listing and the kill.
      command.kill('SIGSTOP');
      const children = descendantsOf(command.pid);
      killAll(how === 'withChildren' ? [command.pid, ...children] : children);
      command.kill('SIGCONT');
      if (!early) await afterCalls(pipeline, command, random.between(0, 3));
    }
    command.kill('SIGKILL');
    assert.equal(await command.ended, null, `It ended before the kill:\n${command.said}`);
    for (const name of ['kills', how, ...(early ? ['atStartUp'] : [])]) counted[name]++;
    await untilNoneIsLeft(pipeline);
    ({ atItsLimit } = await check());
  }
  await succeed(start());
  return counted;
}

export async function kills(folder, random, count, _, files = FILES.own) {
  const { pipeline, witness } = await twins(folder, 6 + count * 4, { files });
  const counted = await killOften(pipeline, random, count, pipeline.backfill, witness.checkSoFar);
  await witness.checkEnd();
  const tasks = pipeline.dates.length * CALLS_A_DAY;
  return { ...counted, tasks, callsRepeated: pipeline.calls().length - tasks };
}

/** It needs an Airflow, in `MILLRACE_PYTHON`. */
export function airflowKills(folder, random, count) {
  return kills(folder, random, count, undefined, FILES.airflow);
}

/** The source is restated, and the refresh that follows must end as a backfill from nothing does. */
export async function refreshKills(folder, random, count) {
  const days = 6 + count * 4;
  const calm = createPipeline(join(folder, 'calm'), days, { files: { ...FILES.own, source: 'restated' } });
  const pipeline = createPipeline(join(folder, 'disturbed'), days);
  await Promise.all([calm, pipeline].map((one) => succeed(one.backfill())));
  fs.writeFileSync(join(pipeline.root, 'source'), 'restated');
  await succeed(pipeline.backfill('--tasks', 'extract', '--rerun'));
  const before = pipeline.calls().length;
  const counted = await killOften(
    pipeline,
    random,
    count,
    () => pipeline.start('refresh', '--yes'),
    () => resultOf(pipeline),
  );
  assert.deepEqual(await resultOf(pipeline), await resultOf(calm));
  const stale = pipeline.start('stale');
  await succeed(stale);
  assert.match(stale.said, /Nothing is stale/);
  const tasks = days * (CALLS_A_DAY - 1);
  return { ...counted, tasks, callsRepeated: pipeline.calls().length - before - tasks };
}

/** Leaves at most `spare` bytes free. Returns the function that frees the rest. */
function fill(disk, spare) {
  const ballast = join(disk, 'ballast');
  assert.throws(() => fs.writeFileSync(ballast, Buffer.alloc(fs.statfsSync(disk).blocks * 4096 + 1)), {
    code: 'ENOSPC',
  });
  fs.truncateSync(ballast, Math.max(fs.statSync(ballast).size - spare, 0));
  return () => fs.rmSync(ballast);
}

/** `disk` is a small file system. The command must stop and say why, and `dev` must go on by itself once there is room. */
export async function fullDisk(folder, random, count, disk) {
  const { pipeline, witness } = await twins(folder, 14 + count * 8, { smallDisk: disk });
  const spare = () => random.pick([0, 4096, random.between(0, 40_000)]);
  async function stops(command) {
    assert.equal(await command.ended, 1, command.said);
    assert.match(command.said, /The disk is full/);
    assert.doesNotMatch(command.said, /^\s+at .*\/dist\/src\/(?!runner\/)/m);
    await untilNoneIsLeft(pipeline);
    await witness.checkSoFar();
  }
  for (let round = 0; round < count; round++) {
    const command = pipeline.backfill();
    await afterCalls(pipeline, command, random.between(1, 10));
    const free = fill(disk, spare());
    await stops(command);
    free();
    const freeAgain = fill(disk, spare());
    await stops(pipeline.backfill());
    freeAgain();
  }

  const dev = pipeline.start('dev', '--port', '0');
  await afterCalls(pipeline, dev, random.between(1, 10));
  const free = fill(disk, spare());
  await dev.until(() => dev.said.includes('The disk is full'));
  await delay(random.between(0, 1000 * count));
  free();
  await dev.until(() => /The backfill \S+ (succeeded|failed)/.test(dev.said));
  dev.kill('SIGINT');
  await dev.ended;
  assert.match(dev.said, /The backfill \S+ succeeded/);
  await witness.checkEnd();
  return { timesFull: 2 * count + 1 };
}

/** Two `dev`s serve one backfill. Neither may run a task that the other has, and one must finish what the other leaves. */
export async function twoEngines(folder, random, count) {
  const { pipeline, witness } = await twins(folder, 15 * count);
  const engines = [1, 2].map(() => pipeline.start('dev', '--port', '0', '--slots', '2'));
  for (const engine of engines) await engine.until(() => engine.said.includes('Scheduling 1 DAG'));
  await succeed(pipeline.backfill('--no-wait'));
  const [victim, survivor] = random.chance(0.5) ? engines : engines.toReversed();
  const tasks = pipeline.dates.length * CALLS_A_DAY;
  await victim.until(() => pipeline.calls().length >= tasks / 2);
  const before = pipeline.calls();
  assert.equal(new Set(before).size, before.length, 'A task ran twice, with no crash.');
  victim.kill('SIGKILL');
  await survivor.until(() => /The backfill \S+ (succeeded|failed)/.test(survivor.said + victim.said));
  survivor.kill('SIGINT');
  await Promise.all(engines.map(({ ended }) => ended));
  await witness.checkEnd();
  const done = (engine) => engine.said.match(/✓ days/g)?.length ?? 0;
  return {
    byKilled: done(victim),
    bySurvivor: done(survivor),
    callsRepeated: pipeline.calls().length - tasks,
  };
}
