import { relative } from 'node:path';
import { limits, pastLimit } from '../../core/limits.ts';
import type { DagSpec } from '../../core/spec.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import type { LoadedFile } from './file-loader.ts';
import { formatMistake, type Mistake } from './inspection.ts';

export interface ProjectDag {
  spec: DagSpec;
  /** From the project's folder. */
  file: string;
  bundle: Bundle;
}

/** The DAGs that can run, and all that is wrong with the rest. */
export interface Project {
  dags: Map<string, ProjectDag>;
  mistakes: Mistake[];
}

export function assembleProject(files: readonly LoadedFile[], root: string): Project {
  const mistakes: Mistake[] = [];
  const dags = new Map<string, ProjectDag>();
  const firstFileOf = new Map<string, string>();
  const add = (mistake: Mistake, file: string): number =>
    mistakes.push({ ...mistake, file: relative(root, mistake.file ?? file) });

  for (const { file, bundle, specs, mistakes: own } of files) {
    for (const mistake of own) add(mistake, file);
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
        dags.set(spec.id, { spec, bundle, file: relative(root, file) });
      }
    }
  }
  const exported = new Set([...firstFileOf.keys(), ...mistakes.map(({ dag }) => dag)]);
  for (const { file, unexported } of files) {
    for (const mistake of unexported) if (!exported.has(mistake.dag)) add(mistake, file);
  }
  const tooMany = pastLimit(dags.size, limits.dags, 'DAGs');
  if (tooMany) mistakes.push({ message: `${tooMany} Split them between projects.` });
  // A helper's mistake is met once for each file that imports it.
  const distinct = new Map(mistakes.map((mistake) => [formatMistake(mistake), mistake]));
  return { dags, mistakes: [...distinct.values()].sort(inReadingOrder) };
}

function inReadingOrder({ file = '', line = 0 }: Mistake, other: Mistake): number {
  return file.localeCompare(other.file ?? '', 'en') || line - (other.line ?? 0);
}
