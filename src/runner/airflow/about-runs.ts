/** Answers the messages in which a task asks how runs and their tasks stand. */
import { InputError } from '../../core/base/errors.ts';
import { runStates } from '../../core/run/status.ts';
import type { Peek, RunName, SeenRun } from '../peek/queries.ts';
import { airflowIdOf, dagRunOf, RUN_STATES, runNamed, TASK_STATES } from './run-facts.ts';

export interface AboutRuns {
  dag_id: string;
  logical_dates: string[] | null;
  run_ids: string[] | null;
  states?: string[] | null;
}

export interface AboutTasks extends AboutRuns {
  map_index: number | null;
  task_ids: string[] | null;
  task_group_id: string | null;
}

async function runsNamed(peek: Peek, { dag_id: dag, logical_dates, run_ids }: AboutRuns): Promise<SeenRun[]> {
  const names =
    logical_dates?.map((date): RunName => ({ dated: Date.parse(date) })) ?? run_ids?.map(runNamed);
  if (!names)
    throw new InputError(`Name the runs of ${dag} that you ask about, with logical_dates or run_ids.`);
  const runs = (await Promise.all(names.map((run) => peek('run', { dag, run })))).filter(
    (run) => run !== null,
  );
  const asked = runs.filter((run) => !logical_dates || (run_ids?.includes(airflowIdOf(run)) ?? true));
  return [...new Map(asked.map((run) => [run.id, run])).values()];
}

export async function countRuns(peek: Peek, query: AboutRuns): Promise<number> {
  return (await runsNamed(peek, query)).filter(
    ({ state }) => query.states?.includes(RUN_STATES[state]) ?? true,
  ).length;
}

/** By Airflow's id of each run, and then by task. An item is named `task_index`. */
export async function taskStatesOf(
  peek: Peek,
  query: AboutTasks,
): Promise<Record<string, Record<string, string | null>>> {
  const { dag_id: dag, task_ids, task_group_id: group, map_index } = query;
  const isAsked = (id: string): boolean =>
    (!task_ids && !group) ||
    task_ids?.includes(id) === true ||
    (group !== null && id.startsWith(`${group}.`));
  const byRun: [string, Record<string, string | null>][] = [];
  for (const run of await runsNamed(peek, query)) {
    const asked = Object.entries(await peek('states', { dag, run: { id: run.id } })).filter(([id]) =>
      isAsked(id),
    );
    if (group && asked.length === 0)
      throw new InputError(`${dag} has no task whose id begins with "${group}.".`);
    const instances = asked.flatMap(([id, states]) =>
      Array.isArray(states)
        ? states.map((state, index) => ({ name: `${id}_${index}`, index, state }))
        : { name: id, index: -1, state: states },
    );
    const states = instances
      .filter(({ index }) => index === (map_index ?? index))
      .map(({ name, state }) => [name, TASK_STATES[state]] as const);
    byRun.push([airflowIdOf(run), Object.fromEntries(states)]);
  }
  return Object.fromEntries(byRun);
}

export async function countTasks(peek: Peek, query: AboutTasks): Promise<number> {
  const states = Object.values(await taskStatesOf(peek, query)).flatMap((ofRun) => Object.values(ofRun));
  return states.filter((state) => query.states?.includes(state ?? 'null') ?? true).length;
}

/** Airflow's `DagRun` for the latest run before another, in one of Airflow's states if that is given. */
export async function previousRun(
  peek: Peek,
  dag: string,
  before: RunName,
  state: string | null,
): Promise<Record<string, unknown> | null> {
  const states = runStates.filter((one) => state === null || RUN_STATES[one] === state);
  const [run] = await peek('earlier', { dag, before, states, most: 1 });
  if (!run) return null;
  return { ...dagRunOf(dag, run), conf: JSON.parse(await peek('conf', { dag, run: { id: run.id } })) };
}
