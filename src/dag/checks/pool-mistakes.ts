import { limits } from '../../core/base/limits.ts';
import { suggest, withCommas } from '../../core/base/words.ts';
import { poolNamed, type PoolSpec, type Settings } from '../../core/graph/settings.ts';
import type { DagSpec } from '../../core/graph/spec.ts';

/** What a DAG asks of pools that the config cannot give. */
export function poolMistakes(
  spec: DagSpec,
  { pools }: Settings,
): { dag: string; task: string; message: string }[] {
  const rates = Object.keys(pools).filter((name) => pools[name]?.per !== undefined);
  const strays = spec.tasks.flatMap(({ id, drawsOn }) =>
    drawsOn === undefined || rates.includes(drawsOn)
      ? []
      : {
          dag: spec.id,
          task: id,
          message: `The config has no rate pool "${drawsOn}". ${suggest(drawsOn, rates)}`,
        },
  );
  const misfits = spec.tasks.flatMap(({ id, pools: wanted = {} }) =>
    Object.entries(wanted).flatMap(([name, amount]) => {
      const pool = poolNamed(pools, name);
      const message = pool
        ? amountMistake(name, amount, pool)
        : `The config has no pool "${name}". ${suggest(name, Object.keys(pools))}`;
      return message === undefined ? [] : { dag: spec.id, task: id, message: `pools: ${message}` };
    }),
  );
  return [...strays, ...misfits];
}

function amountMistake(name: string, amount: number, { size, per }: PoolSpec): string | undefined {
  if (amount > size) return `It takes ${amount} of "${name}", which has only ${size}, so it could never run.`;
  if (per !== undefined || amount * limits.sharesPerPool >= size) return undefined;
  return `"${name}" could have more than the limit of ${withCommas(limits.sharesPerPool)} holders. Give it fewer slots, or take more of it.`;
}
