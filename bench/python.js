/** What a Python task costs, beside the same work as a command. `MILLRACE_PYTHON` must name an interpreter that has pandas. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd, withDev } from './dev.js';
import { layers } from './graphs.js';
import { inProject, median } from './project.js';

const PYTHON = process.env.MILLRACE_PYTHON ?? 'python3';
const AS_SCRIPT = '\nif __name__ == "__main__":\n    main(None)\n';
const FILES = {
  nothing: 'def main(ctx):\n    pass\n',
  frames: 'import pandas\n\ndef main(ctx):\n    return int(pandas.DataFrame({"n": range(100)})["n"].sum())\n',
};

/** In a chain no two tasks overlap, so its time divided by its length is all that one task costs. */
const CHAINS = {
  typescript: [200, 'd.task(id, options, () => {})'],
  nothing: [200, "d.python(id, options, 'nothing.py:main')"],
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

function python() {
  return inProject(layers(2, 2), {}, (root) => {
    for (const [name, code] of Object.entries(FILES))
      writeFileSync(join(root, `${name}.py`), code + AS_SCRIPT);
    for (const [name, plan] of Object.entries(CHAINS))
      writeFileSync(join(root, `dags/${name}.ts`), chain(name, plan));
    return withDev(root, async (engine) => {
      const each = {};
      for (const [name, [length]] of Object.entries(CHAINS)) {
        const times = [];
        for (let round = 0; round < 3; round++) times.push(await runToEnd(engine, name));
        each[name] = median(times) / length;
      }
      return {
        'a TypeScript task that does nothing (ms)': each.typescript,
        'a Python task that does nothing (ms)': each.nothing,
        'the same as a command (ms)': each['nothing-command'],
        'a Python task that imports pandas (ms)': each.frames,
        'that as a command (ms)': each['frames-command'],
        'times as fast': each['frames-command'] / each.frames,
      };
    });
  });
}

export const benchmarks = { python };
