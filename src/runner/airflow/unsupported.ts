/** The settings of an Airflow DAG that Millrace cannot honour. Each is refused, so that none is ignored. */
import { isA, isAsset, isFixed, type DagFacts, type TaskFacts } from './facts.ts';
import { datedByOf, endOf, startOf } from './import-schedule.ts';

type Row = [applies: unknown, message: string];

const messagesOf = (rows: Row[]): string[] => rows.flatMap(([applies, message]) => (applies ? message : []));

export function unsupportedInDag(dag: DagFacts): string[] {
  const { deadlines } = dag;
  return messagesOf([
    [dag.fail_fast, "fail_fast: Millrace stops no task for another's failure. Leave it out."],
    [
      dag.max_consecutive_failed_dag_runs > 0,
      'max_consecutive_failed_dag_runs: Millrace pauses no DAG by itself. Leave it out, and use on_failure_callback.',
    ],
    [dag.access_control, "access_control: Millrace's roles hold for the whole stack. Leave it out."],
    [deadlines.length > 1, 'deadline: Millrace takes one DeadlineAlert for each DAG.'],
    [
      deadlines.some(({ from }) => !['DagRunLogicalDateDeadline', 'DagRunQueuedAtDeadline'].includes(from)),
      'deadline: Millrace counts one only from DAGRUN_LOGICAL_DATE or DAGRUN_QUEUED_AT.',
    ],
    [
      deadlines.some(({ from }) => from === 'DagRunLogicalDateDeadline') && datedByOf(dag) === 'start',
      "deadline: Millrace counts one from the interval's end, and this logical date is its start. Use DAGRUN_QUEUED_AT.",
    ],
    [
      dag.mappedGroups.some(({ isNested }) => isNested),
      'A mapped task group is inside another. Have one task return a flat list of all the items.',
    ],
  ]);
}

/** Returns the function that lists what is unsupported in one of the DAG's tasks. */
export function unsupportedInTasks(dag: DagFacts, isScheduled: boolean): (task: TaskFacts) => string[] {
  const [start, end] = [startOf(dag)?.getTime() ?? Infinity, endOf(dag)?.getTime() ?? Infinity];
  const byId = new Map(dag.tasks.map((task) => [task.task_id, task]));
  const skipsItems = (id: string): boolean => {
    const parent = byId.get(id);
    return parent !== undefined && parent.expands !== null && isA(parent, 'SkipMixin');
  };
  const elsewhere =
    'Leave it out. executor_config={"millrace": {"runOn": "workers"}} says where a task runs.';
  return (task) =>
    messagesOf([
      [
        task.wait_for_downstream,
        "wait_for_downstream: Millrace waits only for a task's own past. Use max_active_runs=1.",
      ],
      [
        task.wait_for_past_depends_before_skipping,
        'wait_for_past_depends_before_skipping: Millrace skips a task without a look at its past. Leave it out.',
      ],
      [
        task.depends_on_past && dag.timetable.class.endsWith('.NullTimetable'),
        'depends_on_past: Only runs of a schedule have an order, and this DAG has none. Give the task depends_on_past=False, and the DAG max_active_runs=1.',
      ],
      [
        isScheduled && task.start_date && Date.parse(task.start_date) > start,
        "start_date: Every run has all its tasks, and this one begins after the others. Give the DAG's, and skip the task for earlier dates.",
      ],
      [
        isScheduled && task.end_date && Date.parse(task.end_date) < end,
        "end_date: Every run has all its tasks, and this one ends before the others. Give the DAG's, and skip the task for later dates.",
      ],
      [
        weightRuleOf(task) === undefined,
        'weight_rule: Millrace knows "downstream", "upstream" and "absolute", and runs no strategy of your own.',
      ],
      [task.run_as_user, 'run_as_user: Every task runs as the same user. Leave it out.'],
      [task.queue !== 'default', `queue: Millrace has no queues. ${elsewhere}`],
      [task.executor, `executor: Millrace has no executors. ${elsewhere}`],
      [task.resources, `resources: The stack sets the size of all functions and workers. ${elsewhere}`],
      [
        Object.keys(task.executor_config ?? {}).some((key) => key !== 'millrace'),
        `executor_config: Millrace reads only the key "millrace". ${elsewhere}`,
      ],
      [
        task.expands !== null && task.upstream_task_ids.some(skipsItems),
        'A mapped branch or short circuit cannot skip the items of another mapped task. Put both in one mapped task group.',
      ],
      [
        isA(task, 'HITLOperator') && (task.expands ?? task.mappedGroup) !== null,
        'A signal cannot reach one item. Ask once, outside the mapping.',
      ],
      [
        task.trigger_run_id && task.logical_date,
        'trigger_run_id: A run with no schedule is named for its logical_date. Give only one of them.',
      ],
      [task.assigned_users?.length, 'assigned_users: Any operator may send a signal. Leave it out.'],
      ...(isA(task, 'TriggerDagRunOperator') ? inTrigger(task) : []),
    ]);
}

function inTrigger(task: TaskFacts): Row[] {
  const [allowed, failed] = [task.allowed_states ?? [], task.failed_states ?? []];
  const isUsual =
    allowed.includes('success') &&
    [...allowed, ...failed].includes('failed') &&
    !['success', 'queued', 'running'].some((state) => failed.includes(state)) &&
    !['queued', 'running'].some((state) => allowed.includes(state));
  return [
    [
      task.expands !== null,
      'A TriggerDagRunOperator cannot be mapped. Pass the list in its conf, and expand over that in the other DAG.',
    ],
    [
      task.outlets.some(isAsset),
      'outlets: A TriggerDagRunOperator updates no asset. Give them to an EmptyOperator after it.',
    ],
    [!isFixed(task.trigger_dag_id), 'trigger_dag_id: It must be plain text, so that "check" can follow it.'],
    [
      task.wait_for_completion && !isUsual,
      'allowed_states, failed_states: A trigger waits until its run has ended. Allow "success", and name "failed" in one of the two.',
    ],
  ];
}

export function weightRuleOf({ weight_rule: rule }: TaskFacts): string | undefined {
  const name = typeof rule === 'string' ? rule : rule.class;
  return /^(?:airflow\.task\.priority_strategy\._)?(downstream|upstream|absolute)(?:PriorityWeightStrategy)?$/i
    .exec(name)?.[1]
    ?.toLowerCase();
}
