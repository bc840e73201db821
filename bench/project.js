/** A scratch project whose one DAG is a given graph, and ways to time commands in it. */
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MILLRACE = fileURLToPath(new URL('../bin/millrace.js', import.meta.url));

export function writeDag(root, id, tasks, { body = '() => {}', options = {} } = {}) {
  writeFileSync(join(root, `dags/${id}.json`), JSON.stringify(tasks));
  writeFileSync(
    join(root, `dags/${id}.ts`),
    `import { dag } from 'millrace';
import tasks from './${id}.json';
export default dag('${id}', ${JSON.stringify(options)}, (d) => {
  for (const { id, after } of tasks) d.task(id, { after }, ${body});
});`,
  );
}

export async function inProject(tasks, settings, measure) {
  const root = mkdtempSync(join(tmpdir(), 'millrace-bench-'));
  mkdirSync(join(root, 'dags'));
  writeDag(root, 'bench', tasks, settings);
  try {
    return await measure(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** Runs a command to its end. `peakMb` is the high-water mark of its own resident memory, on Linux. */
export function timed(command, args, cwd, onSample) {
  return new Promise((resolve, reject) => {
    const began = performance.now();
    const child = spawn(command, args, { cwd });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    let peakMb = 0;
    const sampler = setInterval(() => {
      peakMb = megabytes(child.pid, 'status', 'VmHWM') || peakMb;
      onSample?.(child.pid);
    }, 20);
    child.on('error', reject).on('close', (code) => {
      clearInterval(sampler);
      if (code === 0) resolve({ ms: performance.now() - began, stdout: output.stdout, peakMb });
      else reject(new Error(`${command} exited with ${code}:\n${output.stderr}`));
    });
  });
}

export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export function megabytes(pid, file, field) {
  return (Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(procFile(pid, file))?.[1] ?? 0) * 1024) / 1e6;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function familyOf(root) {
  const stats = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid: Number(pid), fields: procFile(pid, 'stat').split(') ').at(-1).split(' ') }));
  const family = stats.filter(({ pid }) => pid === root);
  for (const member of family) family.push(...stats.filter(({ fields }) => Number(fields[1]) === member.pid));
  return family;
}
