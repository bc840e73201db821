/** A push to the test bed is killed at any moment. The stack must then run one release whole: the old, or the new. */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DAG = (version) => `import { readFileSync } from 'node:fs';
import { dag } from 'millrace';
export default ['a', 'b'].map((id) => dag(id, (d) => d.task('v${version}', () => [${version}, readFileSync('version', 'utf8')])));`;

export async function pushKills(_, random, count) {
  const [{ startBed }, { runToEnd }] = await Promise.all([
    import('../aws/bed/bed.js'),
    import('../aws/helpers.js'),
  ]);
  const bed = await startBed({ 'dags/all.ts': DAG(0), version: '0' });
  const cwd = bed.scratch.folder({ 'dags/all.ts': '' });
  function push(version, signal) {
    const files = {
      'dags/all.ts': DAG(version),
      version: String(version),
      'model.bin': randomBytes(500_000),
    };
    for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content);
    return bed.exec('bin/millrace.js', ['push', '--url', bed.url], { cwd, signal });
  }
  async function current() {
    // A request that has reached the stack is carried out, though its sender has died.
    await bed.until(() => bed.lambda.busy() === 0);
    await bed.settle();
    const ran = [await runToEnd(bed, 'a'), await runToEnd(bed, 'b')].flatMap(({ tasks }) =>
      Object.entries(tasks),
    );
    const versions = new Set(ran.flatMap(([id, { output }]) => [id.slice(1), ...output].map(Number)));
    assert.equal(versions.size, 1, `The releases are mixed: ${JSON.stringify(ran)}`);
    return [...versions][0];
  }
  try {
    const first = bed.calls.length;
    assert.equal((await push(1)).code, 0);
    const callsOfOne = bed.calls.length - first;
    const counted = { kills: 0, old: 0, new: 0 };
    for (let [version, last] = [2, await current()]; counted.kills < count; version++, counted.kills++) {
      const kill = new AbortController();
      let left = random.between(0, callsOfOne);
      const stop = bed.intercept(() => void (left-- === 0 && kill.abort()));
      await push(version, kill.signal);
      stop();
      const now = await current();
      assert.ok(now === last || now === version, `The release of ${now} has come back.`);
      counted[now === version ? 'new' : 'old']++;
      last = now;
    }
    assert.equal((await push(0)).code, 0);
    assert.equal(await current(), 0);
    return counted;
  } finally {
    await bed.close();
  }
}
