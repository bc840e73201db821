import type { Settings } from '../../core/graph/settings.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import { countOf } from '../../core/base/words.ts';
import type { PythonOptions } from '../../dag/options.ts';
import type { PythonFunction } from '../../dag/python-function.ts';

export interface Mistake {
  file?: string;
  line?: number;
  dag?: string;
  task?: string;
  message: string;
}

/** A task that calls a Python function. */
export interface PythonUse extends PythonFunction, Pick<PythonOptions, 'env' | 'secrets'> {
  declared: Omit<Mistake, 'message'>;
}

/** What a file turned out to hold, once it was run. */
export interface Inspection {
  specs: DagSpec[];
  settings?: Settings;
  /** The names of the secrets that its commands are given. */
  secrets?: string[];
  /** The Python functions that its tasks call. */
  python?: PythonUse[];
  mistakes: Mistake[];
  /** DAGs that it made and did not export by default. That is a mistake unless another file exports them. */
  unexported: Mistake[];
  /** Its default export is a function or a promise. That is a mistake if it makes a DAG that nothing asks for. */
  defers?: boolean;
}

export function onlyMistakes(...mistakes: Mistake[]): Inspection {
  return { specs: [], mistakes, unexported: [] };
}

/** `dags/prices.ts:12: prices › load: …` */
export function formatMistake({ file, line, dag, task, message }: Mistake): string {
  const place = file && (line ? `${file}:${line}` : file);
  return [place, [dag, task].filter(Boolean).join(' › '), message].filter(Boolean).join(': ');
}

/** A mistake in a loop, a pool or a helper comes up for each task or file that uses it, and is reported only once. */
export function mergeAlike(mistakes: readonly Mistake[]): Mistake[] {
  const alike = new Map<string, { first: Mistake; tasks: Set<string | undefined> }>();
  for (const mistake of mistakes) {
    const key = formatMistake({ ...mistake, task: undefined });
    const group = alike.get(key) ?? { first: mistake, tasks: new Set() };
    group.tasks.add(mistake.task);
    alike.set(key, group);
  }
  return [...alike.values()].map(({ first, tasks: { size } }) =>
    size > 1
      ? { ...first, message: `${first.message} The same goes for ${countOf(size - 1, 'more task')}.` }
      : first,
  );
}
