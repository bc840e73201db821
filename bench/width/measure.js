import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inProject, MILLRACE, procFile, timed } from '../project.js';

const MS_A_TICK = 10;

/** The processor time of every process that has ended below this one. */
function endedCpuMs() {
  const fields = procFile(process.pid, 'stat').split(') ').at(-1).split(' ');
  return (Number(fields[13]) + Number(fields[14])) * MS_A_TICK;
}

export async function measured(command, args, root) {
  const before = endedCpuMs();
  return { ...(await timed(command, args, root)), cpuMs: endedCpuMs() - before };
}

export const millrace = (root, ...args) => measured(process.execPath, [MILLRACE, ...args], root);

/** A project whose one DAG file has this source, in which `dag` is imported. `files` are any others. */
export function withDags(source, measure, files = {}) {
  return inProject([], {}, (root) => {
    const all = { ...files, 'dags/bench.ts': `import { dag } from 'millrace';\n${source}` };
    for (const [name, text] of Object.entries(all)) writeFileSync(join(root, name), text);
    return measure(root);
  });
}
