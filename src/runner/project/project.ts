import { join, relative } from 'node:path';
import { limits, pastLimit } from '../../core/limits.ts';
import { poolMistakes, type Settings } from '../../core/settings.ts';
import type { DagSpec } from '../../core/spec.ts';
import { suggest } from '../../core/words.ts';
import type { Bundle } from '../process/process-sandbox.ts';
import type { LoadedFile } from './file-loader.ts';
import { formatMistake, type Mistake } from './inspection.ts';

export interface ProjectDag {
  spec: DagSpec;
  /** From the project's folder. */
  file: string;
  /** The files that went into its bundle. */
  inputs: string[];
  bundle: Bundle;
}

/** The DAGs that can run, and all that is wrong with the rest. */
export interface Project {
  dags: Map<string, ProjectDag>;
  mistakes: Mistake[];
}

/** With no `settings`, as when the config has mistakes of its own, pools are not checked. */
export function assembleProject(files: readonly LoadedFile[], root: string, settings?: Settings): Project {
  const mistakes: Mistake[] = [];
  const dags = new Map<string, ProjectDag>();
  const firstFileOf = new Map<string, string>();
  const add = (mistake: Mistake, file: string): number =>
    mistakes.push({ ...mistake, file: relative(root, mistake.file ?? file) });

  for (const { file, inputs, bundle, specs, mistakes: own } of files) {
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
        dags.set(spec.id, { spec, bundle, inputs, file: relative(root, file) });
      }
    }
  }
  const exported = new Set([...firstFileOf.keys(), ...mistakes.map(({ dag }) => dag)]);
  for (const { file, unexported } of files) {
    for (const mistake of unexported) if (!exported.has(mistake.dag)) add(mistake, file);
  }
  for (const [id, { spec, file }] of [...dags]) {
    const unservable = settings ? poolMistakes(spec, settings) : [];
    for (const mistake of [...unservable, ...waitMistakes(spec, dags, exported)])
      add(mistake, join(root, file));
    if (unservable.length > 0) dags.delete(id);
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

/** A wait for what no file has would block for ever. The DAG still loads, and `why` says the same. */
function waitMistakes(
  spec: DagSpec,
  dags: Project['dags'],
  exported: ReadonlySet<string | undefined>,
): Mistake[] {
  return spec.tasks.flatMap(({ id, awaits }) => {
    if (!awaits || !('dag' in awaits)) return [];
    const other = dags.get(awaits.dag)?.spec;
    const mistake = (message: string): Mistake[] => [{ dag: spec.id, task: id, message }];
    if (awaits.dag === spec.id)
      return mistake('dag: A DAG cannot wait for itself. Use "after", or "dependsOnPast".');
    if (!other)
      return exported.has(awaits.dag)
        ? []
        : mistake(`dag: There is no DAG "${awaits.dag}". ${suggest(awaits.dag, [...dags.keys()])}`);
    if (!other.schedule)
      return mistake(`dag: ${other.id} has no schedule, so it has no intervals to wait for. Use a signal.`);
    const ids = other.tasks.map((task) => task.id);
    return awaits.task === undefined || ids.includes(awaits.task)
      ? []
      : mistake(`task: ${other.id} has no task "${awaits.task}". ${suggest(awaits.task, ids)}`);
  });
}
