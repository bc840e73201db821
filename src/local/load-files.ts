import type { DagSpec } from '../core/graph/spec.ts';
import { SECOND } from '../core/time/duration.ts';
import type { LoadedFile } from '../runner/project/file-loader.ts';

/** Once a command has the DAG that it wants, it waits this long for other files, in case one repeats its id. */
const STRAGGLER_MS = 2 * SECOND;

interface Source {
  load: (file: string) => Promise<LoadedFile>;
  recall: (file: string) => LoadedFile | undefined;
  hasSameData: (file: string) => boolean;
}

export type ChooseFiles = (files: readonly string[], source: Source) => Promise<LoadedFile[]>;

export const loadAll: ChooseFiles = (files, { load }) => Promise.all(files.map(load));

export const loadChanged: ChooseFiles = (files, { load, recall, hasSameData }) =>
  Promise.all(files.map(async (file) => (hasSameData(file) ? recall(file) : undefined) ?? load(file)));

/** Loads what may export one DAG, or a DAG that it starts or waits for, and recalls the other files. */
export async function loadFor(
  wanted: string,
  files: readonly string[],
  { load, recall }: Source,
): Promise<LoadedFile[]> {
  const recalled = new Map(files.map((file) => [file, recall(file)]));
  const loaded = new Map<string, LoadedFile>();
  const begun = new Set<string>();
  const needed = new Set([wanted]);
  const isNeeded = ({ id }: DagSpec): boolean => needed.has(id);
  const hasWanted = ({ specs }: LoadedFile): boolean => specs.some(({ id }) => id === wanted);

  for (;;) {
    const left = files.filter((file) => !begun.has(file));
    const likely = left.filter((file) => recalled.get(file)?.specs.some(isNeeded) ?? true);
    // Nobody is told that there is no such DAG on the word of a memory.
    const due = likely.length > 0 || [...loaded.values()].some(hasWanted) ? likely : left;
    if (due.length === 0)
      return files.flatMap((file) => (begun.has(file) ? loaded : recalled).get(file) ?? []);
    await new Promise((resolve, reject) => {
      const loads = due.map(async (file) => {
        begun.add(file);
        const one = await load(file);
        loaded.set(file, one);
        if (hasWanted(one)) setTimeout(resolve, STRAGGLER_MS).unref();
      });
      Promise.all(loads).then(resolve, reject);
    });
    const specs = new Map([...loaded.values()].flatMap((one) => one.specs.map((spec) => [spec.id, spec])));
    for (const id of needed) for (const other of namedBy(specs.get(id))) needed.add(other);
  }
}

function namedBy(spec: DagSpec | undefined): string[] {
  return (spec?.tasks ?? []).flatMap(
    ({ triggers, awaits }) => triggers?.dag ?? (awaits && 'dag' in awaits ? awaits.dag : []),
  );
}
