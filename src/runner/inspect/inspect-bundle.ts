/** Runs a user's file and checks what it exports. Only child processes import this. */
import { compileConfig } from '../../dag/compile/compile-config.ts';
import { compile } from '../../dag/compile/compile.ts';
import { declarations, isDag, type Dag } from '../../dag/definition.ts';
import type { ShellOptions } from '../../dag/options.ts';
import { placeOf, placeOfSite } from '../stack.ts';
import { onlyMistakes, type Inspection } from './inspection.ts';
import { pythonUsesOf } from './python-uses.ts';

const OWN_PACKAGE = new URL('../../index.js', import.meta.url).href;

/** A module runs once in a process, so what it made is remembered for a second look. */
const madeBy = new Map<string, Dag[]>();

export async function inspectBundle(
  bundle: string,
  holds: 'dags' | 'config',
  importBundle: (path: string) => Promise<unknown>,
): Promise<Inspection> {
  const made = madeBy.get(bundle) ?? [];
  madeBy.set(bundle, made);
  declarations.listener = (dag) => made.push(dag);
  try {
    const exported = await importBundle(bundle);
    return holds === 'dags' ? inspectDags(exported, made) : inspectConfig(exported);
  } catch (error) {
    const thrown = String(error).replace(OWN_PACKAGE, 'millrace');
    return onlyMistakes({ ...placeOf(error), message: `Loading the file threw ${thrown}` });
  } finally {
    declarations.listener = undefined;
  }
}

function inspectDags(exported: unknown, made: readonly Dag[]): Inspection {
  const items = [exported].flat();
  const dags = items.filter(isDag);
  const inspection = onlyMistakes();
  inspection.defers = typeof exported === 'function' || exported instanceof Promise;
  if (dags.length > 0 && dags.length < items.length) {
    inspection.mistakes.push({
      message: 'The default export holds something that is not a DAG. Export only DAGs.',
    });
  }
  for (const dag of dags) {
    const { spec, mistakes } = compile(dag);
    if (spec) inspection.specs.push(spec);
    for (const { options } of spec ? dag.tasks : [])
      (inspection.secrets ??= []).push(...Object.values((options as ShellOptions).secrets ?? {}));
    if (spec) inspection.python = [...(inspection.python ?? []), ...pythonUsesOf(dag.id, dag.tasks)];
    for (const { site, ...mistake } of mistakes)
      inspection.mistakes.push({ ...placeOfSite(site), ...mistake });
  }
  for (const { id, site } of made.filter((dag) => !dags.includes(dag))) {
    const message =
      'The DAG is not exported. Write "export default dag(…)", or export an array of DAGs by default.';
    inspection.unexported.push({ ...placeOfSite(site), dag: id, message });
  }
  return inspection;
}

function inspectConfig(exported: unknown): Inspection {
  if (exported === undefined) return onlyMistakes({ message: 'Write "export default defineConfig({ … })".' });
  const inspection = onlyMistakes();
  inspection.settings = compileConfig(exported, (message) => inspection.mistakes.push({ message }));
  return inspection;
}
