/** Turns what Python tells of an Airflow DAG into the definition that the one compiler checks. */
import { mapValues } from 'es-toolkit';
import { itemAt } from '../../core/base/item-at.ts';
import { graphOf, reach, type Graph } from '../../core/graph/graph.ts';
import { sizedPool } from '../../core/graph/settings.ts';
import type { Count, DagSpec } from '../../core/graph/spec.ts';
import { DAG, type Dag, type GroupDefinition, type Site, type TaskDefinition } from '../../dag/definition.ts';
import { HANDLE } from '../../dag/handle.ts';
import type { DagOptions } from '../../dag/options.ts';
import { hasAny, sendsEmail, type DagFacts, type FileFacts, type Place, type TaskFacts } from './facts.ts';
import { importSchedule, zoneOf } from './import-schedule.ts';
import { byAirflow, kindOf, optionsOf, specOf, written } from './import-task.ts';
import { oldSpellingsIn } from './old-spellings.ts';
import { performerOf } from './perform.ts';
import { unsupportedInDag, unsupportedInTasks, weightRuleOf } from './unsupported.ts';

export function importDags(file: FileFacts): Dag[] {
  return file.dags.map((dag) => importDag(file, dag));
}

function importDag(file: FileFacts, dag: DagFacts): Dag {
  const performer = performerOf(file, dag);
  const { dag_id: id } = dag;
  const siteOf = (place: Place): Site => ({ file: place?.[0] ?? file.file, line: place?.[1] });
  const handleOf = (task: string): unknown => ({ [HANDLE]: true, dag: id, id: task });
  const mistakes = unsupportedInDag(dag);
  const schedule = importSchedule(dag, (message) => mistakes.push(message));
  const unsupportedIn = unsupportedInTasks(dag, schedule.datedBy !== undefined);
  const byId = new Map(dag.tasks.map((task) => [task.task_id, task]));

  const tasks = dag.tasks.map((task): TaskDefinition => {
    const own = [...unsupportedIn(task), ...oldSpellingsIn(dag, task)];
    const parents = task.upstream_task_ids;
    const around = {
      after: parents.map(handleOf),
      setups: parents.filter((parent) => byId.get(parent)?.is_setup).map(handleOf),
      hasPast: schedule.datedBy !== undefined,
      ownPool: task.max_active_tis_per_dag
        ? sizedPool(`${id}.${task.task_id}`, task.max_active_tis_per_dag)
        : undefined,
    };
    const kind = kindOf(task);
    // The list is only known as the run goes, so `refine` puts it in.
    const mapped = kind === 'task' &&
      task.expands !== null && {
        each: [],
        maxActiveItems: task.max_active_tis_per_dagrun ?? undefined,
      };
    return {
      id: task.task_id,
      kind,
      options: { ...optionsOf(task, around, (message) => own.push(message)), ...mapped },
      body: kind === 'task' ? byAirflow : undefined,
      surplus: 0,
      group: task.mappedGroup ?? undefined,
      site: siteOf(task.place),
      mistakes: own,
      performer,
    };
  });
  const site = siteOf(dag.place);
  const groups = dag.mappedGroups.map((group): GroupDefinition => ({
    id: group.id,
    options: { each: [] },
    site,
  }));
  const options = { timezone: zoneOf(dag.timezone), ...schedule, ...settingsOf(dag) };
  return {
    [DAG]: true,
    id,
    options,
    tasks,
    groups,
    site,
    mistakes,
    performer,
    refine: (spec) => refine(spec, file, dag),
  };
}

function settingsOf(dag: DagFacts): DagOptions {
  const [deadline] = dag.deadlines;
  const owners = new Set(dag.tasks.map(({ owner }) => owner).filter((owner) => owner !== 'airflow'));
  return {
    maxActiveRuns: dag.max_active_runs,
    maxActiveTasks: dag.max_active_tasks,
    timeout: dag.dagrun_timeout ? written(dag.dagrun_timeout) : undefined,
    deadline: deadline && written(deadline.after),
    tags: dag.tags,
    owner: owners.size > 0 ? [...owners].sort().join(', ') : undefined,
    description: dag.description ?? undefined,
    doc: dag.doc_md ?? undefined,
    on: {
      'run.succeeded': hasAny(dag.on_success_callback) ? byAirflow : undefined,
      'run.failed': hasAny(dag.on_failure_callback) ? byAirflow : undefined,
      'deadline.missed': deadline && byAirflow,
    },
  };
}

/** Gives the compiled DAG Airflow's meaning, where that differs from ours. */
function refine(spec: DagSpec, file: FileFacts, dag: DagFacts): DagSpec {
  const graph = graphOf(spec, '');
  const byId = new Map(dag.tasks.map((task) => [task.task_id, task]));
  const tasks = spec.tasks.flatMap(({ id }) => byId.get(id) ?? []);
  const priorities = prioritiesOf(graph, tasks);
  const isIgnored = ({ is_teardown, on_failure_fail_dagrun }: TaskFacts): boolean =>
    is_teardown && !on_failure_fail_dagrun;
  const isLast = (task: number): boolean =>
    !isIgnored(itemAt(tasks, task)) &&
    itemAt(graph.children, task).every((child) => isIgnored(itemAt(tasks, child)));
  const placed = (count: Count<string>): Count =>
    typeof count === 'number'
      ? count
      : 'task' in count
        ? { task: graph.indexOf.get(count.task) ?? 0 }
        : { by: count.by, of: count.of.map(placed) };
  const countOf = (map: string): Count =>
    placed(byId.get(map)?.expands ?? dag.mappedGroups.find(({ id }) => id === map)?.expands ?? 0);
  return {
    ...spec,
    python: true,
    hasLogicalDates: true,
    conf: confOf(dag),
    mail: file.mail && dag.tasks.some(sendsEmail) ? [file.mail] : undefined,
    maps:
      spec.maps &&
      mapValues(spec.maps, (one, map) => ({ ...one, list: { count: countOf(map) }, isSeenByItem: true })),
    tasks: spec.tasks.map((task, at) =>
      specOf(itemAt(tasks, at), { ...task, priority: task.priority || (priorities[at] ?? 0) }, isLast(at)),
    ),
  };
}

/** Unless some task has a weight of its own, none is put before another. */
function prioritiesOf(graph: Graph, tasks: readonly TaskFacts[]): number[] {
  if (tasks.every(({ priority_weight }) => priority_weight === 1)) return [];
  return tasks.map((task, at) => {
    const rule = weightRuleOf(task);
    const counted = rule === 'downstream' || rule === 'upstream' ? reach(graph, [at], rule) : [at];
    return [...counted].reduce((sum, one) => sum + itemAt(tasks, one).priority_weight, 0);
  });
}

/** A param's own value is only an example here. As a default it would enter `dag_run.conf`, and outrank a task's own params. */
function confOf({ params }: DagFacts): DagSpec['conf'] {
  if (Object.keys(params).length === 0) return undefined;
  const properties = mapValues(params, ({ schema, description, ...given }) => ({
    ...withoutOddPatterns(schema),
    description: description ?? undefined,
    examples: 'value' in given ? [given.value] : undefined,
  }));
  const required = Object.entries(params).flatMap(([name, param]) => ('value' in param ? [] : name));
  return { type: 'object', properties, required, additionalProperties: true };
}

/** Leaves out the patterns that JavaScript would not read as Python does. Airflow checks those when a task starts. */
function withoutOddPatterns(schema: object): object {
  function isOdd(pattern: string): boolean {
    try {
      return /\\[wb]/i.test(new RegExp(pattern, 'u').source);
    } catch {
      return true;
    }
  }
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === 'pattern' && typeof value === 'string' && isOdd(value) ? undefined : value,
  ) as object;
}
