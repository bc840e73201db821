import type { ReactNode } from 'react';
import { select } from '../shell/address.ts';
import { useZone } from '../time/zone.ts';
import { Select } from '../ui/controls.tsx';
import { looks } from '../ui/states.ts';
import { runNamer, useGrid } from './use-runs.ts';
import type { ViewProps } from './view-props.ts';

export function RunPicker({ dag, graph, place }: ViewProps): ReactNode {
  const runs = useGrid(dag.dag).data?.items ?? [];
  const nameOf = runNamer(runs, graph.datedBy, useZone(dag.timezone));
  const current = place.run ?? dag.runs[0]?.run;
  if (!current) return null;
  const options = new Map(runs.map((run) => [run.run, `${nameOf(run)} · ${looks[run.state].label}`]));
  if (!options.has(current)) options.set(current, current);
  return (
    <Select
      label="Run"
      value={current}
      options={[...options]}
      onChange={(run) => select({ ...place, run })}
    />
  );
}
