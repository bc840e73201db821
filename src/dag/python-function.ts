/** How a task names a function in a Python file: `jobs/load.py:main`. */
import { posix } from 'node:path';
import type { TaskDefinition } from './definition.ts';

export interface PythonFunction {
  /** From the project's folder. */
  file: string;
  name: string;
}

const NAMING = /^(.+\.py):([\p{ID_Start}_]\p{ID_Continue}*)$/u;

/** The function that a task calls, if it calls one. For a sensor, text with a space in it is a command. */
export function pythonFunctionOf({
  kind,
  body,
}: Pick<TaskDefinition, 'kind' | 'body'>): PythonFunction | undefined {
  if (typeof body !== 'string') return undefined;
  const text = body.trim();
  if (!(kind === 'python' || kind === 'branch' || (kind === 'sensor' && !/\s/.test(text)))) return undefined;
  const [, file, name] = NAMING.exec(text) ?? [];
  // Python reads its names in this form.
  return file && name ? { file: posix.normalize(file), name: name.normalize('NFKC') } : undefined;
}
