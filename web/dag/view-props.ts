import type { Dag, Graph } from '../api/types.ts';
import type { Place } from '../shell/address.ts';

export interface ViewProps {
  dag: Dag;
  graph: Graph;
  place: Place;
}
