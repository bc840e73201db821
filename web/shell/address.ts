/** The console's URLs. Alerts link to `/dags/DAG/runs/RUN/tasks/TASK`, and to its prefixes. */
import { useSearch } from 'wouter';
import { navigate } from 'wouter/use-browser-location';

export const dagViews = [
  'grid',
  'graph',
  'gantt',
  'charts',
  'calendar',
  'history',
  'details',
  'runbook',
  'code',
] as const;
export type DagView = (typeof dagViews)[number];

export interface Place {
  dag: string;
  run?: string | null;
  task?: string | null;
  /** Of a mapped task. */
  item?: number;
  view?: DagView;
}

export const DAG_PATH = new RegExp(
  `^/dags/(?<dag>[^/]+)(?:/runs/(?<run>[^/]+))?(?:/tasks/(?<task>[^/]+))?(?:/(?<view>${dagViews.join('|')}))?/?$`,
);

export function hrefOf(place: Place): string {
  return withQuery(pathOf(place), { item: place.item?.toString() });
}

function pathOf({ dag, run, task, view = 'grid' }: Place): string {
  const parts = ['dags', dag, run && ['runs', run], task && ['tasks', task], view !== 'grid' && view].flat();
  return parts.map((part) => (part ? `/${encodeURIComponent(part)}` : '')).join('');
}

/** Empty values are left out. */
export function withQuery(path: string, values: Record<string, string | undefined>): string {
  const query = new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

/** Selects something else in the same view, whose filters stay. */
export function select(place: Place): void {
  const kept = Object.fromEntries(new URLSearchParams(location.search));
  navigate(withQuery(pathOf(place), { ...kept, try: undefined, item: place.item?.toString() }));
}

export function setParameters(values: Record<string, string>): void {
  const kept = Object.fromEntries(new URLSearchParams(location.search));
  navigate(withQuery(location.pathname, { ...kept, ...values }), { replace: true });
}

/** State that lives in the address, so that a link or a reload brings it back. */
export function useParameter(name: string): [string, (value: string) => void] {
  // The router's own copy is decoded once already, which would garble a "%".
  useSearch();
  return [new URLSearchParams(location.search).get(name) ?? '', (value) => setParameters({ [name]: value })];
}
