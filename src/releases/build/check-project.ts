import { readFileSync, realpathSync } from 'node:fs';
import { uniqBy } from 'es-toolkit/array';
import { InputError } from '../../core/base/errors.ts';
import type { Code } from '../../local/code.ts';
import { formatMistake } from '../../runner/inspect/inspection.ts';
import type { CheckedProject } from './layer-source.ts';

/** Loads a project as `millrace check` does. What it needs of other DAGs is judged later, when those of every project are known. */
export async function checkProject(code: Code, root: string): Promise<CheckedProject> {
  const [project, config] = await Promise.all([code.loadProject(), code.loadConfig()]);
  if (config.mistakes.length > 0 || project.hasOwnMistakes)
    throw new InputError([...config.mistakes, ...project.mistakes].map(formatMistake).join('\n'));
  const dags = [...project.dags.values()].sort((a, b) => (a.spec.id < b.spec.id ? -1 : 1));
  const portable = new Map(
    uniqBy(
      dags.filter(({ spec }) => spec.python),
      ({ file }) => file,
    ).map(({ file, bundle }) => [
      file,
      { version: bundle.version, contents: readFileSync(bundle.path, 'utf8') },
    ]),
  );
  return { portable, root: realpathSync(root), dags, settings: config.settings, configFile: config.file };
}
