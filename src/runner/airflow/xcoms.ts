/** XCom: a task's `return_value` is its output, and its other keys are its values. All of them are JSON text. */
import { InputError } from '../../core/base/errors.ts';
import { limits, pastLimit } from '../../core/base/limits.ts';
import type { Peek, Queries } from '../peek/queries.ts';
import type { Instance } from './jobs.ts';
import { runNamed } from './run-facts.ts';

export const RETURN_VALUE = 'return_value';
/** How far `include_prior_dates` looks back. */
const EARLIER_RUNS = 1_000;

export interface XComName {
  key: string;
  dag_id: string;
  run_id: string;
  task_id: string;
  map_index?: number | null;
  include_prior_dates?: boolean;
}

export interface XComs {
  /** Those that this try has pushed. */
  own: Map<string, string>;
  set(name: XComName, value: string | undefined): void;
  one(name: XComName): Promise<string | undefined>;
  /** Of all a task's items. */
  all(name: XComName): Promise<string[]>;
}

export function createXComs(
  { instance }: Instance,
  isTask: boolean,
  peek: Peek,
  kept: [string, string][] = [],
): XComs {
  const own = new Map(kept);
  /** Airflow asks for a list once for each of its entries. */
  const read = new Map<string, Promise<string[]>>();
  const isOwnTask = ({ dag_id, run_id, task_id }: XComName): boolean =>
    dag_id === instance.dag_id && run_id === instance.run_id && task_id === instance.task_id;
  const isOwn = (name: XComName): boolean => isOwnTask(name) && (name.map_index ?? -1) === instance.map_index;

  async function stored(name: XComName, items: Queries['values'][0]['items']): Promise<string[]> {
    const { dag_id: dag, task_id: task } = name;
    const key = name.key === RETURN_VALUE ? undefined : name.key;
    const run = runNamed(name.run_id);
    const mine = isOwnTask(name) && (items === 'all' ? instance.map_index < 0 : isOwn(name));
    const values = mine
      ? [own.get(name.key) ?? []].flat()
      : await peek('values', {
          dag,
          run,
          task,
          key,
          items,
          isOwn: isTask && dag === instance.dag_id && name.run_id === instance.run_id,
        });
    const wantsMore = (): boolean =>
      name.include_prior_dates === true && (items === 'all' || values.length === 0);
    const earlier = wantsMore() ? await peek('earlier', { dag, before: run, most: EARLIER_RUNS + 1 }) : [];
    for (const [at, { id }] of earlier.entries()) {
      if (at === EARLIER_RUNS)
        throw new InputError(`include_prior_dates looks back over ${EARLIER_RUNS} runs at most.`);
      values.unshift(...(await peek('values', { dag, run: { id }, task, key, items })));
      if (!wantsMore()) break;
    }
    return values;
  }

  return {
    own,
    set(name, value) {
      if (!isOwn(name))
        throw new InputError(`A task may change only its own XComs, and not those of "${name.task_id}".`);
      const excess = pastLimit(
        Buffer.byteLength(value ?? ''),
        limits.outputBytes,
        `bytes in the XCom "${name.key}"`,
      );
      if (excess) throw new InputError(`${excess} Write data to a file or a bucket, and push its name.`);
      if (value === undefined) own.delete(name.key);
      else own.set(name.key, value);
    },
    one: async (name) => (await stored(name, (name.map_index ?? -1) < 0 ? 'none' : (name.map_index ?? 0)))[0],
    all(name) {
      const key = JSON.stringify([
        name.dag_id,
        name.run_id,
        name.task_id,
        name.key,
        name.include_prior_dates ?? false,
      ]);
      const values = (isOwnTask(name) ? undefined : read.get(key)) ?? stored(name, 'all');
      read.set(key, values);
      return values;
    },
  };
}

/** Python's `values[start:stop:step]`. */
export function sliceOf<T>(
  values: readonly T[],
  start: number | null,
  stop: number | null,
  step: number | null,
): T[] {
  const by = step ?? 1;
  const mirrored = (index: number | null): number | undefined => (index === null ? undefined : -index - 1);
  const some =
    by > 0
      ? values.slice(start ?? undefined, stop ?? undefined)
      : [...values].reverse().slice(mirrored(start), mirrored(stop));
  return some.filter((_, at) => at % by === 0);
}
