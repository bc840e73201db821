import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { range } from 'es-toolkit/math';
import { omitBy } from 'es-toolkit/object';
import { entriesIn } from '../pack-layer.ts';

/** What a process compiled earlier can change the bytes that it writes, so this is the same on every machine. */
const PROCESSES = 4;

/** Packages ship templates and samples that are no valid Python, and nothing imports those. */
const COMPILE = `
import sys
del sys.path[0]
import py_compile
for path in sys.stdin.buffer.read().decode().split("\\0")[:-1]:
    try:
        py_compile.compile(path, doraise=True, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    except py_compile.PyCompileError:
        pass
`;

/** Without this, each new runner would compile all that it imports. Bytecode is the same for every platform. */
export async function compileBytecode(folder: string, python: string): Promise<void> {
  const paths = entriesIn(folder, 'top').map(({ path }) => path.slice('top/'.length));
  for (const path of paths) if (path.includes('__pycache__/')) rmSync(join(folder, path));
  const sources = paths.filter((path) => path.endsWith('.py') && !path.includes('__pycache__/')).sort();
  // Python's own variables could move the bytecode, or change it.
  const env = omitBy(process.env, (_, name) => name.startsWith('PYTHON'));
  await Promise.all(
    range(PROCESSES).map((turn) => {
      const compiling = promisify(execFile)(python, ['-B', '-S', '-Wignore', '-c', COMPILE], {
        cwd: folder,
        env: { ...env, PYTHONHASHSEED: '0' },
      });
      const own = sources.filter((_, at) => at % PROCESSES === turn);
      compiling.child.stdin?.end(own.map((path) => `${path}\0`).join(''));
      return compiling;
    }),
  );
}
