import type { ReactNode } from 'react';
import { select } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { looks } from '../ui/states.ts';
import { useGrid, useRun } from './use-runs.ts';
import type { ViewProps } from './view-props.ts';

interface RunPickerProps extends Omit<ViewProps, 'graph'> {
  /** What the view shows until a run is chosen, if that is not just the latest. */
  otherwise?: string;
}

export function RunPicker({ dag, place, otherwise }: RunPickerProps): ReactNode {
  const current = place.run ?? dag.runs[0]?.run;
  const page = useGrid(dag.dag).data?.items ?? [];
  const runs = page.concat(useRun(dag.dag, current).run ?? []);
  if (!current) return null;
  const options = new Map(runs.map(({ run, name, state }) => [run, `${name} · ${looks[state].label}`]));
  if (!options.has(current)) options.set(current, '…');
  return (
    <Select
      label="Run"
      value={place.run ?? (otherwise ? '' : current)}
      options={otherwise ? [['', otherwise], ...options] : [...options]}
      onChange={(run) => select({ ...place, run: run || undefined })}
    />
  );
}
