import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { CPU, hasPythonTools, openMirror } from '../support/python-mirror.js';
import { startBed } from './bed/bed.js';
import { expectAllAllowed, expectNoErrors, mapTasks, runToEnd } from './helpers.js';

const project = {
  'millrace.config.ts': "export default { python: 'no-such-python', workers: { cooldown: '30s' } };",
  'pyproject.toml': `[project]
name = "words"
version = "1"
dependencies = ["native"]
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"`,
  'src/words/__init__.py': 'HELLO = "olá"',
  'jobs/rows.py': `import os, subprocess, sys

def where():
    import native
    said = subprocess.run("native", capture_output=True, text=True, check=True).stdout.strip()
    return [native.BUILD, said, "AWS_LAMBDA_FUNCTION_NAME" in os.environ, "/_millrace/python/base/" in os.__file__]

def rows(ctx):
    import words
    with ctx.publish(f"rows/{ctx.index}.txt") as path, open(path, "w") as file:
        file.write(words.HELLO * ctx.item)
    return open(ctx.fetch(f"rows/{ctx.index}.txt")).read()`,
  'dags/dags.ts': `import { dag } from 'millrace';
export default [
  dag('mixed', (d) => {
    const gate = d.wait('gate', { after: [d.task('typescript', () => 1)], signal: 'go' });
    d.python('later', { after: [gate] }, 'jobs/rows.py:where');
  }),
  dag('python', (d) => {
    d.sensor('lambda', 'jobs/rows.py:where');
    d.python('worker', { timeout: '1h' }, 'jobs/rows.py:where');
    d.python('rows', { each: [1, 2] }, 'jobs/rows.py:rows');
  }),
  dag('rows', (d) => { d.python('rows', { each: [1] }, 'jobs/rows.py:rows'); }),
];`,
};

describe.runIf(hasPythonTools())('Python on a stack', () => {
  const tag = `cp313-cp313-manylinux_2_28_${CPU}`;
  let bed, mirror, root;
  /** The layers that runners have fetched, by the kind that the release gives them. */
  async function fetched() {
    const reads = bed.calls.filter(
      ({ role, needs }) => role.includes('Runner') && needs.some(({ action }) => action === 's3:GetObject'),
    );
    const { Bucket, Key } = reads.find(({ input }) => input.Key.startsWith('releases/manifests/')).input;
    const { Body } = await bed.sdk().s3.send(new GetObjectCommand({ Bucket, Key }));
    const { layers } = JSON.parse(await Body.transformToString()).value;
    return reads.flatMap(({ input }) => layers.find(({ hash }) => input.Key.includes(hash))?.kind ?? []);
  }

  beforeAll(async () => {
    bed = await startBed(undefined, { now: '2030-01-01T12:00Z' });
    mirror = openMirror(bed.scratch.folder(), { runs: CPU });
    mirror.addWheel('native', { tag });
    root = bed.scratch.folder({ ...project, 'uv.toml': mirror.settings });
    for (const [name, value] of Object.entries(mirror.env)) vi.stubEnv(name, value);
    await bed.deploy(root).finally(() => vi.unstubAllEnvs());
  });
  afterAll(() => bed?.close());

  test('a TypeScript try fetches no Python, even in a DAG that has some', async () => {
    const { run } = await bed.api.trigger({ dag: 'mixed' });
    await bed.settle();
    expect((await bed.api.getRun({ dag: 'mixed', id: run })).tasks.typescript.state).toBe('success');
    expect(await fetched()).toContain('bundles');
    expect(await fetched()).not.toContain('python');
  });

  test("the release's interpreter and packages serve Lambda by default, and the workers", async () => {
    const build = `1.0 ${tag}`;
    expect(mapTasks(await runToEnd(bed, 'python'), ({ output, reason }) => output ?? reason)).toEqual({
      lambda: [build, build, true, true],
      worker: [build, build, false, true],
      rows: ['olá', 'oláolá'],
    });
    expect(await fetched()).toContain('python');
  });

  test('a push of an edited Python file runs no install and sends no environment', async () => {
    writeFileSync(join(root, 'src/words/__init__.py'), 'HELLO = "hej"');
    const env = { ...mirror.env, UV_CACHE_DIR: '/dev/null/unusable' };
    const pushed = await bed.exec('bin/millrace.js', ['push', '--json', '--url', bed.url], {
      cwd: root,
      env,
    });
    expect(pushed.stderr).toBe('');
    const { upload } = JSON.parse(pushed.stdout);
    expect(upload.layers).toBe(1);
    expect(upload.bytes).toBeLessThan(20_000);
    expect((await runToEnd(bed, 'rows')).tasks.rows.output).toEqual(['hej']);
    expectAllAllowed(bed);
    expectNoErrors(bed);
  });
});
