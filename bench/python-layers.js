/** A cold start with 600 MB of Python packages, on the AWS test bed. It needs what `.ci/python-tools` installs. */
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CPU, openMirror, TOOLS } from '../test/support/python-mirror.js';
import { median } from './project.js';

const COLD_STARTS = 3;
/** Copies of real compiled libraries, modules and small files, so that they pack and unpack as packages do. */
const MIX = [
  ['lib/libpython3.13.so.1.0', 5],
  ['lib/libstdc++.so.6.0.36', 4],
  ['lib/python3.13', 3],
  ['include', 16],
];

const DAGS = `import { dag } from 'millrace';
export default [
  dag('python', (d) => { d.python('only', 'job.py:main'); }),
  dag('typescript', (d) => { d.task('only', () => 1); }),
];`;

/** Writes the project and its mirror. It gives the project's folder, and the variables with which uv finds the mirror. */
export function writeHeavyProject(folder) {
  const mirror = openMirror(folder, { runs: CPU, isWhole: true });
  const [root, content] = [join(folder, 'project'), join(folder, 'heavy')];
  for (const [path, copies] of MIX)
    for (let copy = 0; copy < copies; copy++)
      cpSync(join(TOOLS, path), join(content, String(copy), path), {
        recursive: true,
        dereference: true,
        filter: (one) => !/(__pycache__|config-.*)$/.test(one),
      });
  mirror.addWheel('heavy', { folders: [content] });
  rmSync(content, { recursive: true });
  const files = {
    'uv.toml': mirror.settings,
    'requirements.txt': 'heavy',
    'job.py': 'def main():\n    import heavy\n    return heavy.BUILD',
    'dags/dags.ts': DAGS,
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return { root, env: mirror.env };
}

export async function coldStarts(bed, { root, env }) {
  const before = { ...process.env };
  Object.assign(process.env, env);
  await bed.deploy(root).finally(() => {
    for (const name of Object.keys(env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, before);
  });
  async function timed(dag) {
    const began = performance.now();
    const { run } = await bed.api.trigger({ dag });
    await bed.settle();
    const seconds = (performance.now() - began) / 1000;
    const { only } = (await bed.api.getRun({ dag, id: run })).tasks;
    if (only.state !== 'success') throw new Error(`The task ended as ${JSON.stringify(only)}.`);
    return seconds;
  }
  await timed('typescript');
  const seconds = { typescript: [], python: [], warm: [] };
  for (let turn = 0; turn < COLD_STARTS; turn++) {
    for (const dag of ['typescript', 'python']) {
      await bed.lambda.retire(/Runner/);
      seconds[dag].push(await timed(dag));
    }
    seconds.warm.push(await timed('python'));
  }
  return {
    'Python layers, run on a cold runner (s)': median(seconds.python),
    'Python layers, run on a warm runner (s)': median(seconds.warm),
    'Python layers, TypeScript run on a cold runner (s)': median(seconds.typescript),
  };
}

export async function pythonLayers() {
  const { startBed } = await import('../test/aws/bed/bed.js');
  const bed = await startBed(undefined, { now: '2030-01-01T12:00Z' });
  try {
    return await coldStarts(bed, writeHeavyProject(bed.scratch.folder()));
  } finally {
    await bed.close();
  }
}
