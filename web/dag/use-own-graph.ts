import { idIn, useGraph } from './use-graph.ts';
import { useRun } from './use-runs.ts';
import type { ViewProps } from './view-props.ts';

/** The same, with the selected run's own graph, and the selected task as that calls it. Until it is known, the deployed one stands in. */
export function useOwnGraph({ dag, graph: deployed, place }: ViewProps): ViewProps {
  const spec = useRun(dag.dag, place.run ?? dag.runs[0]?.run).run?.spec;
  const graph = useGraph(dag.dag, spec).data ?? deployed;
  return { dag, graph, place: { ...place, task: place.task && idIn(graph, place.task, deployed) } };
}
