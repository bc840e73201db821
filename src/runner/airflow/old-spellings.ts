/** What Airflow 2 allowed and Airflow 3 does not, each with what to write in its place. */
import type { Mistake } from '../inspect/inspection.ts';
import type { DagFacts, TaskFacts } from './facts.ts';

const STANDARD = 'airflow.providers.standard';

/** By the words of the error that loading the file raises. */
const ON_LOAD: [RegExp, string][] = [
  [/argument 'schedule_interval'/, 'Write schedule= in place of schedule_interval=.'],
  [/argument 'timetable'/, 'Write schedule= in place of timetable=.'],
  [/argument 'concurrency'/, 'Write max_active_tasks= in place of concurrency=.'],
  [/argument '(default_view|orientation)'/, 'Leave it out.'],
  [/'provide_context'/, 'Leave provide_context out. A function always gets the context.'],
  [/'task_concurrency'/, 'Write max_active_tis_per_dag= in place of task_concurrency=.'],
  [/'xcom_push'/, 'Write do_xcom_push= in place of xcom_push=.'],
  [/'execution_date'/, 'Write logical_date= in place of execution_date=.'],
  [/days_ago|airflow\.utils\.dates/, 'Give a fixed date, such as pendulum.datetime(2024, 1, 1).'],
  [/airflow\.operators\.dummy|DummyOperator/, `Use EmptyOperator, from ${STANDARD}.operators.empty.`],
  [/airflow\.operators\.subdag|SubDagOperator/, 'Use TaskGroup, from airflow.sdk.'],
  [
    /airflow\.operators\.(python|bash|branch|latest_only)_operator/,
    `Import it from ${STANDARD}.operators.$1.`,
  ],
  [/airflow\.operators\.dagrun_operator/, `Import it from ${STANDARD}.operators.trigger_dagrun.`],
  [/airflow\.operators\.email_operator/, 'Import it from airflow.providers.smtp.operators.smtp.'],
  [/airflow\.sensors\.base_sensor_operator/, 'Import BaseSensorOperator from airflow.sdk.'],
  [/airflow\.sensors\.(external_task|time_delta|date_time)_sensor/, `Import it from ${STANDARD}.sensors.$1.`],
  [/airflow\.hooks\.base_hook/, 'Import BaseHook from airflow.sdk.'],
  [/apply_defaults|airflow\.utils\.decorators/, 'Leave @apply_defaults out.'],
  [
    /'airflow\.(contrib|(operators|hooks|sensors)\.\w+_(operator|hook|sensor))/,
    'Import it from its provider, under airflow.providers.',
  ],
  [/none_failed_or_skipped|NONE_FAILED_OR_SKIPPED/, 'Write the trigger rule "none_failed_min_one_success".'],
  [/received 'dummy'|'DUMMY'/, 'Write the trigger rule "always".'],
];

/** The keys of a task's context that are gone. */
const IN_CONTEXT: Record<string, string> = {
  execution_date: 'logical_date',
  next_execution_date: 'data_interval_end',
  next_ds: 'data_interval_end | ds',
  next_ds_nodash: 'data_interval_end | ds_nodash',
  prev_execution_date: 'prev_data_interval_start_success',
  prev_execution_date_success: 'prev_data_interval_start_success',
  prev_ds: 'prev_data_interval_start_success | ds',
  prev_ds_nodash: 'prev_data_interval_start_success | ds_nodash',
  yesterday_ds: 'macros.ds_add(ds, -1)',
  yesterday_ds_nodash: 'macros.ds_add(ds, -1) | replace("-", "")',
  tomorrow_ds: 'macros.ds_add(ds, 1)',
  tomorrow_ds_nodash: 'macros.ds_add(ds, 1) | replace("-", "")',
  triggering_dataset_events: 'triggering_asset_events',
};
const KEYS = Object.keys(IN_CONTEXT).join('|');

const NOT_RENDERED = /\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}/gs;

const USES_DATABASE =
  /@provide_session\b|(?<![\w.])(?:[\w.]*\b(?:session|db)\.)?create_session\(|\bsettings\.Session\b|\bfrom airflow\.settings import .*\bSession\b|\b(?:DagRun\.find|DagModel\.get_\w+|XCom\.get_many|DagBag)\(/;

/** Only Airflow's own servers call these. */
const SERVERS_HOOK =
  /\bdef (on_dag_run_(?:running|success|failed)|on_asset_(?:created|changed)|task_instance_mutation_hook)\(/;

const isGone = (name: string): string =>
  `"${name}" is from Airflow 2, and Airflow 3 has removed it. Use ${IN_CONTEXT[name] ?? ''}.`;

export function withAdvice(message: string): string {
  if (message.includes('relative import with no known parent package'))
    return `${message}. It is loaded as a DAG file, since it holds the words "airflow" and "dag". If it is a helper, list it in .airflowignore.`;
  const [pattern, advice] = ON_LOAD.find(([one]) => one.test(message)) ?? [];
  const found = pattern?.exec(message);
  return found && advice
    ? `${message.replace(/\.?$/, '.')} That is Airflow 2's spelling. ${advice.replace('$1', found[1] ?? '')}`
    : message;
}

/** What would fail only once the task runs. */
export function oldSpellingsIn(dag: DagFacts, { templates, parameters }: TaskFacts): string[] {
  const expressions = templates.flatMap(
    (text) => text.replace(NOT_RENDERED, '').match(/\{\{.*?\}\}|\{%.*?%\}/gs) ?? [],
  );
  const code = expressions.join('\n').replace(/'[^']*'|"[^"]*"/g, '');
  const declared = new Set([
    ...Object.keys(dag.user_defined_macros ?? {}),
    ...[...code.matchAll(/\b(?:set|for) (\w+)/g)].map(([, name]) => name),
  ]);
  const used = (code.match(new RegExp(`(?<![\\w.])(?:${KEYS})\\b(?!\\s*=[^=])`, 'g')) ?? []).filter(
    (name) => !declared.has(name),
  );
  return [...new Set([...used, ...parameters.filter((name) => Object.hasOwn(IN_CONTEXT, name))])].map(isGone);
}

/** Reads a Python file's lines, without their comments and docstrings. */
export function mistakesInSource(file: string, source: string): Mistake[] {
  const code = source.replace(/"""[^]*?"""|'''[^]*?'''|#.*/g, (text) => text.replace(/./g, ''));
  const [oldKey, isAirflows] = [
    new RegExp(`\\b(?:context|kwargs|ctx)\\[["'](${KEYS})["']\\](?!\\s*=[^=])`),
    /\bairflow\b/.test(code),
  ];
  const hasHooks = /\bhookimpl\b/.test(code) || file.endsWith('/airflow_local_settings.py');
  /** As with `op_kwargs={"execution_date": "{{ ds }}"}`. */
  const isPassed = (key: string): boolean => new RegExp(`["']${key}["']\\s*:|[(,]\\s*${key}=`).test(code);
  /** The name is that of the user's own function, or of another library's. */
  const isOwn = (name: string): boolean =>
    new RegExp(`\\bdef ${name}\\b|\\bfrom (?!airflow\\b)\\S+ import (?:\\([^)]*|.*)\\b${name}\\b`).test(code);
  return code.split('\n').flatMap((text, at) => {
    const [, key] = oldKey.exec(text) ?? [];
    const [use] = (isAirflows && USES_DATABASE.exec(text)) || [];
    const [, hook] = (hasHooks && SERVERS_HOOK.exec(text)) || [];
    const messages = [
      hook &&
        `${hook}: Only Airflow's servers call it, and Millrace has none. Use the callbacks of DAGs and tasks, or task_policy.`,
      /\binlet_events\b/.test(text) &&
        "inlet_events: Millrace keeps no history of an asset's events. Use triggering_asset_events, or an XCom.",
      key && !isPassed(key) && isGone(key),
      use &&
        !isOwn(use.replace(/\W/g, '')) &&
        `${use.replace(/\($/, '')} uses Airflow's database, and Millrace has none. Ask the task instance, as with ti.get_dr_count() or ti.xcom_pull(), or Millrace's HTTP API.`,
    ];
    return messages.flatMap((message) => (message ? { file, line: at + 1, message } : []));
  });
}
