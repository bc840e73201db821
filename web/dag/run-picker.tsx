import type { ReactNode } from 'react';
import { select } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { looks } from '../ui/states.ts';
import { useGrid, useRun } from './use-runs.ts';
import type { ViewProps } from './view-props.ts';

export function RunPicker({ dag, place }: Omit<ViewProps, 'graph'>): ReactNode {
  const current = place.run ?? dag.runs[0]?.run;
  const page = useGrid(dag.dag).data?.items ?? [];
  const runs = page.concat(useRun(dag.dag, current).run ?? []);
  if (!current) return null;
  const options = new Map(runs.map(({ run, name, state }) => [run, `${name} · ${looks[state].label}`]));
  if (!options.has(current)) options.set(current, '…');
  return (
    <Select
      label="Run"
      value={current}
      options={[...options]}
      onChange={(run) => select({ ...place, run })}
    />
  );
}
