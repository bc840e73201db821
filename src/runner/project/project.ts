import { join, relative, resolve } from 'node:path';
import { limits, pastLimit } from '../../core/base/limits.ts';
import type { Settings } from '../../core/graph/settings.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import { datasetMistakes } from '../../dag/checks/dataset-mistakes.ts';
import { poolMistakes } from '../../dag/checks/pool-mistakes.ts';
import { mailMistakes } from '../../dag/compile/mail-mistakes.ts';
import { mergeAlike, type Mistake } from '../inspect/inspection.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import type { LoadedFile } from './file-loader.ts';
import { deadlocks, strayWaits, type WaitMistake } from './wait-mistakes.ts';

export interface ProjectDag {
  spec: DagSpec;
  /** From the project's folder. */
  file: string;
  /** The files that went into its bundle. */
  inputs: string[];
  bundle: Bundle;
  /** Why its file no longer loads, if this is the last version that did. */
  mistakes?: Mistake[];
}

/** The DAGs that can run, and all that is wrong with the rest. */
export interface Project {
  dags: Map<string, ProjectDag>;
  mistakes: Mistake[];
  /** Some mistake is more than a wait or a read that the DAGs of another project could satisfy. */
  hasOwnMistakes: boolean;
}

/**
 * With no `settings`, as when the config has mistakes of its own, pools are not checked. Unless the files are
 * the `whole` project, what a DAG waits for or reads is not checked either, as it may be in another.
 */
export function assembleProject(
  files: readonly LoadedFile[],
  root: string,
  settings?: Settings,
  whole = true,
): Project {
  const mistakes: Mistake[] = [];
  const dags = new Map<string, ProjectDag>();
  const firstFileOf = new Map<string, string>();
  const add = (mistake: Mistake, file: string): number =>
    mistakes.push({ ...mistake, file: relative(root, resolve(root, mistake.file ?? file)) });

  for (const { file, inputs, bundle, specs, mistakes: own, isOutdated } of files) {
    for (const mistake of own) add(mistake, file);
    const outdated = isOutdated && { mistakes: mistakes.slice(-own.length) };
    for (const spec of specs) {
      const other = firstFileOf.get(spec.id);
      if (other !== undefined) {
        // Neither runs: which of the two was meant cannot be known.
        dags.delete(spec.id);
        add(
          { dag: spec.id, message: `Duplicate DAG id: ${other} also exports "${spec.id}". Rename one.` },
          file,
        );
      } else if (bundle) {
        firstFileOf.set(spec.id, relative(root, file));
        dags.set(spec.id, { spec, bundle, inputs, file: relative(root, file), ...outdated });
      }
    }
  }
  for (const { file, mistake } of notExported(files)) add(mistake, file);

  const exported = new Set([...firstFileOf.keys(), ...mistakes.map(({ dag }) => dag)]);
  const specs = new Map([...dags].map(([id, { spec }]) => [id, spec]));
  const unservable = settings ? [...specs.values()].flatMap((spec) => poolMistakes(spec, settings)) : [];
  const fatal = [...unservable, ...deadlocks(specs)];
  // A DAG that waits for an unknown DAG still loads, as that one's file may be about to be added. `why` says what it lacks.
  // So does one whose email cannot be sent, as a lost alert is better than a lost run.
  const unsendable = settings ? [...specs.values()].flatMap((spec) => mailMistakes(spec, settings)) : [];
  const hasOwnMistakes = mistakes.length + fatal.length + unsendable.length > 0 || dags.size > limits.dags;
  const unwritten = whole && settings ? datasetMistakes(specs, settings) : [];
  const stray = whole ? strayWaits(specs, (id) => exported.has(id)) : [];
  for (const mistake of [...fatal, ...unsendable, ...unwritten, ...stray])
    add(mistake, join(root, firstFileOf.get(mistake.dag) ?? ''));
  for (const { dag } of fatal) dags.delete(dag);
  const tooMany = pastLimit(dags.size, limits.dags, 'DAGs');
  if (tooMany) mistakes.push({ message: `${tooMany} Split them between projects.` });
  return { dags, hasOwnMistakes, mistakes: mergeAlike(mistakes).sort(inReadingOrder) };
}

/** What is wrong between DAGs, given those of every project on a stack. */
export function mistakesAmong(specs: ReadonlyMap<string, DagSpec>, settings: Settings): WaitMistake[] {
  return [...deadlocks(specs), ...datasetMistakes(specs, settings), ...strayWaits(specs, () => false)];
}

/** A helper may make a DAG, or a function that makes one, for another file to export. */
function notExported(files: readonly LoadedFile[]): { file: string; mistake: Mistake }[] {
  const exports = ({ specs, mistakes }: LoadedFile, id: string | undefined): boolean =>
    specs.some((spec) => spec.id === id) || mistakes.some(({ dag }) => dag === id);
  return files.flatMap(({ file, unexported, defers }) => {
    const isUsed = (other: LoadedFile): boolean => other.file !== file && other.inputs.includes(file);
    const left = unexported.filter(
      ({ dag, file: origin = file }) =>
        !files.some((other) => exports(other, dag) && other.inputs.includes(origin)),
    );
    if (defers && unexported.length === 0 && !files.some(isUsed))
      left.push({
        message:
          'It exports a function or a promise, and no file imports it. Export the DAG itself: "export default dag(…)".',
      });
    return left.map((mistake) => ({ file, mistake }));
  });
}

function inReadingOrder({ file = '', line = 0 }: Mistake, other: Mistake): number {
  return file.localeCompare(other.file ?? '', 'en') || line - (other.line ?? 0);
}
