import type { TaskDefinition } from '../../dag/definition.ts';
import type { PythonOptions } from '../../dag/options.ts';
import { pythonFunctionOf } from '../../dag/python-function.ts';
import { placeOfSite } from '../stack.ts';
import type { PythonUse } from './inspection.ts';

export function pythonUsesOf(dag: string, tasks: readonly TaskDefinition[]): PythonUse[] {
  return tasks.flatMap((task) => {
    const wanted = pythonFunctionOf(task);
    if (!wanted) return [];
    const { env, secrets } = task.options as PythonOptions;
    return { ...wanted, env, secrets, declared: { ...placeOfSite(task.site), dag, task: String(task.id) } };
  });
}
