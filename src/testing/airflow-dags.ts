import { resolve } from 'node:path';
import { InputError, NotFoundError } from '../core/base/errors.ts';
import { compileConfig } from '../dag/compile/compile-config.ts';
import type { Config } from '../dag/config.ts';
import type { Dag } from '../dag/definition.ts';
import { formatMistake } from '../runner/inspect/inspection.ts';
import { filesUnder } from '../runner/project/find-files.ts';
import { servers } from './test-python.ts';

export interface AirflowOptions {
  /** The folder of all the DAGs, from which they import their helpers. Default: `dags`. */
  folder?: string;
  /** As for `simulate`. A file may read its `variables` and `connections` while it loads. */
  config?: Config;
}

/** The DAGs of an Airflow file, or of all those in a folder, for `simulate`. Paths start at the working folder. */
export async function airflowDags(
  path = 'dags',
  { folder = 'dags', config = {} }: AirflowOptions = {},
): Promise<Dag[]> {
  const [{ loadAirflowFile, mayBeAirflows }, { importDags }] = await Promise.all([
    import('../runner/project/load-airflow-file.ts'),
    import('../runner/airflow/import-dag.ts'),
  ]);
  const settings = compileConfig(config, (message) => {
    throw new InputError(`config: ${message}`);
  });
  const secrets = {
    get: (name: string) =>
      Promise.reject(new NotFoundError(`There is no secret "${name}" while a file loads.`)),
  };
  const place = {
    root: process.cwd(),
    dags: resolve(folder),
    interpreter: settings.python,
    settings,
    secrets,
  };
  if (!`${resolve(path)}/`.startsWith(`${place.dags}/`))
    throw new InputError(`${path} is not in ${folder}. Name the folder of the DAGs with "folder".`);
  const dags: Dag[] = [];
  for (const file of filesUnder(resolve(path))) {
    const { facts, mistakes = [] } = (await mayBeAirflows(file))
      ? await loadAirflowFile(file, servers, place)
      : {};
    if (mistakes.length > 0)
      throw new InputError(
        mistakes.map((one) => formatMistake({ ...one, file: one.file ?? file })).join('\n'),
      );
    if (facts) dags.push(...importDags(facts));
  }
  if (dags.length === 0) throw new InputError(`${path} holds no Airflow DAG.`);
  return dags;
}
