import { setTimeout as delay } from 'node:timers/promises';
import { clip } from '../../core/base/words.ts';
import { formatDuration, SECOND } from '../../core/time/duration.ts';
import { loadAirflowFile, mayBeAirflows, type AirflowPlace } from './load-airflow-file.ts';
import { onlyMistakes, type Inspection } from '../inspect/inspection.ts';
import type { Pool } from '../process/pool.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import { describeExit } from '../spawn/spawn-marked.ts';
import type { Child } from '../wire/converse.ts';
import { bundleFile, saveBundle, type Bundled } from './bundle-file.ts';
import { callsDag, isLoadable, lookAlikeMistake } from './look-alikes.ts';

const LOAD_LIMIT = 15 * SECOND;
/** How long a file may keep the next one waiting. After that, the next gets a process of its own. */
const TURN = SECOND;

export interface LoadedFile extends Inspection {
  file: string;
  inputs: string[];
  bundle?: Bundle;
  /** Its bundle and specs are those of the last version that loaded. */
  isOutdated?: boolean;
}

export type FileLoader = (file: string, holds: 'dags' | 'config') => Promise<LoadedFile>;

/** Loads files in child processes, so that one that throws, exits or hangs harms no other. */
export function createFileLoader(
  pool: Pool,
  root: string,
  bundlesFolder: string,
  placeOfAirflow: () => Promise<AirflowPlace>,
): FileLoader {
  let line: Promise<unknown> = Promise.resolve();

  async function inspect(child: Child, bundle: Bundle, holds: 'dags' | 'config'): Promise<Inspection> {
    const began = performance.now();
    const limit = setTimeout(() => {
      child.kill();
    }, LOAD_LIMIT);
    let said = '';
    const end = await child.run(
      { type: 'describe', source: bundle.path, holds },
      { log: (text) => (said = text) },
    );
    clearTimeout(limit);
    if ('result' in end) return end.result;
    const what =
      performance.now() - began >= LOAD_LIMIT - TURN
        ? `timed out after ${formatDuration(LOAD_LIMIT)}`
        : `ended its process, which ${describeExit(end.exit)}`;
    const message = `Loading the file ${what}. Move its work from the top level into a task. ${clip(said.trim(), 300)}`;
    return onlyMistakes({ message: message.trim() });
  }

  async function bundleAirflowFile(file: string): Promise<Bundled> {
    const { facts, ...found } = await loadAirflowFile(file, pool.python, await placeOfAirflow());
    if (!facts) return found;
    // As text to parse, since an object literal would take a key "__proto__" for something else.
    const contents = `export default { airflowFile: JSON.parse(${JSON.stringify(JSON.stringify(facts))}) };`;
    return { ...found, bundle: await saveBundle(contents, bundlesFolder) };
  }

  return async (file, holds) => {
    const isAirflows = holds === 'dags' && (await mayBeAirflows(file));
    if (holds === 'dags' && !isAirflows && !isLoadable(file)) {
      const message = await lookAlikeMistake(file, root);
      return { file, inputs: [file], ...onlyMistakes(...(message ? [{ message }] : [])) };
    }
    const { bundle, inputs, mistakes } = await (isAirflows
      ? bundleAirflowFile(file)
      : bundleFile(file, root, bundlesFolder, holds));
    if (!bundle) return { file, inputs, ...onlyMistakes(...mistakes) };
    const turn = line;
    const inspection = turn.then(() => pool.lend((child) => inspect(child, bundle, holds)));
    line = turn.then(() => Promise.race([inspection, delay(TURN, undefined, { ref: false })]));
    const found = await inspection;
    return {
      file,
      inputs,
      bundle,
      ...found,
      mistakes: [...mistakes, ...found.mistakes],
      defers: found.defers && (await callsDag(file)),
    };
  };
}
