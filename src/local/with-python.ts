import type { LoadedFile } from '../runner/project/file-loader.ts';
import { checkPython } from '../runner/check-python.ts';
import type { Pool } from '../runner/process/pool.ts';
import { envSecrets } from './env-secrets.ts';

/** A DAG file with the inputs and the mistakes of the Python that it calls. A DAG that has such a mistake does not load. */
export async function withPython(
  loaded: LoadedFile,
  pool: Pool,
  interpreter: string | undefined,
): Promise<LoadedFile> {
  const { root, python } = pool;
  const { inputs, mistakes } = await checkPython(
    loaded.python ?? [],
    python,
    { root, interpreter },
    envSecrets(root),
  );
  return {
    ...loaded,
    inputs: [...loaded.inputs, ...inputs],
    mistakes: [...loaded.mistakes, ...mistakes],
    specs: loaded.specs.filter(({ id }) => !mistakes.some(({ dag }) => dag === id)),
  };
}
