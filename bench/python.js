/** What a Python task costs, beside the same work as a command. `MILLRACE_PYTHON` must name an interpreter that has pandas. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd, withDev } from './dev.js';
import { layers } from './graphs.js';
import { pythonLayers } from './python-layers.js';
import { inProject, median, procFile } from './project.js';

const PYTHON = process.env.MILLRACE_PYTHON ?? 'python3';
const AS_SCRIPT = '\nif __name__ == "__main__":\n    main(None)\n';
const FILES = {
  nothing: 'def main(ctx):\n    pass\n',
  frames: 'import pandas\n\ndef main(ctx):\n    return int(pandas.DataFrame({"n": range(100)})["n"].sum())\n',
};

/** The number of tasks, and how each is declared. With `options` they form a chain, in which no two overlap. */
const CHAINS = {
  typescript: [200, 'd.task(id, options, () => {})'],
  nothing: [200, "d.python(id, options, 'nothing.py:main')"],
  'nothing-side-by-side': [400, "d.python(id, 'nothing.py:main')"],
  'nothing-command': [20, `d.shell(id, options, ['${PYTHON}', 'nothing.py'])`],
  frames: [100, "d.python(id, options, 'frames.py:main')"],
  'frames-command': [5, `d.shell(id, options, ['${PYTHON}', 'frames.py'])`],
};

const chain = (name, [length, declaration]) => `import { dag } from 'millrace';
export default dag('${name}', (d) => {
  for (let at = 0; at < ${length}; at++) {
    const [id, options] = ['t' + at, { after: at > 0 ? ['t' + (at - 1)] : [] }];
    ${declaration};
  }
});`;

/** Of a process and all that it has started, ended or not. Linux counts it in hundredths of a second. */
function processorMs(pid) {
  const ticks = procFile(pid, 'stat').split(') ').at(-1).split(' ').slice(11, 15);
  const children = procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean);
  return [...ticks.map((count) => count * 10), ...children.map(processorMs)].reduce((sum, ms) => sum + ms, 0);
}

function python() {
  return inProject(layers(2, 2), {}, (root) => {
    for (const [name, code] of Object.entries(FILES))
      writeFileSync(join(root, `${name}.py`), code + AS_SCRIPT);
    for (const [name, plan] of Object.entries(CHAINS))
      writeFileSync(join(root, `dags/${name}.ts`), chain(name, plan));
    return withDev(root, async (engine) => {
      const [figures, each] = [{}, {}];
      for (const [name, [length]] of Object.entries(CHAINS)) {
        const [times, work] = [[], []];
        for (let round = 0; round < 3; round++) {
          const before = processorMs(engine.dev.pid);
          times.push(await runToEnd(engine, name));
          work.push(processorMs(engine.dev.pid) - before);
        }
        figures[`${name}: a task (ms)`] = each[name] = median(times) / length;
        figures[`${name}: its processor time (ms)`] = median(work) / length;
      }
      return { ...figures, 'with pandas, times as fast as a command': each['frames-command'] / each.frames };
    });
  });
}

export const benchmarks = { python, 'python-layers': pythonLayers };
