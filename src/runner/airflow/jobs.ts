/** The jobs that Python does for Airflow's files. `python/millrace/_runner/airflow/` is their other end. */
import { tmpdir } from 'node:os';
import type { Raised } from '../wire/python-jobs.ts';
import type { DagFacts, wanted } from './facts.ts';

/** The arguments of Airflow's `RuntimeTaskInstance`. `conf` is JSON text. */
export interface Instance {
  id: string;
  instance: { dag_id: string; task_id: string; run_id: string; try_number: number; map_index: number };
  context: { dag_run: Record<string, unknown>; max_tries: number; should_retry: boolean } & Record<
    string,
    unknown
  >;
  conf: string;
}

/** How a deferred task goes on. Both of its texts are JSON, in Airflow's own form. */
export interface Resume {
  method: string;
  arguments: string;
  event?: string;
}

export interface Jobs {
  /** Airflow's own rules may say that the file is none of its own. */
  facts: [
    typeof wanted & { source: string },
    {
      isIgnored?: boolean;
      dags: DagFacts[];
      refusals: string[];
      inputs: string[];
      mail: { from?: string } | null;
    },
  ];
  /** `pokedFor` is how long ago, in milliseconds, a sensor in the mode "poke" made its first check. */
  run: [
    Instance & { resume?: Resume; overrides: object; finalizes: boolean; pokedFor?: number },
    { failure: Raised | null },
  ];
  tell: [
    Instance & { of: 'task' | 'run' | 'deadline'; ending: string; reason: string; deadlineContext?: object },
    object,
  ];
  trigger: [
    Instance & {
      class: string;
      arguments: string;
      seconds: number;
      shortestSleep: number;
      sleepsToSkip: number;
    },
    (
      | { sleeps: number }
      | { event: string }
      | { traceback: string[] }
      | { ends: string; xcoms: Record<string, string> }
    ),
  ];
}

/** Airflow reads these as it is imported. */
export function airflowVariables(dagsFolder: string): Record<string, string> {
  return {
    MILLRACE_AIRFLOW_DAGS: dagsFolder,
    AIRFLOW__CORE__LOAD_EXAMPLES: 'False',
    // It makes this folder, though nothing is written there.
    AIRFLOW__LOGGING__BASE_LOG_FOLDER: tmpdir(),
    AIRFLOW__LOGGING__LOG_FORMAT: '%(levelname)s %(message)s',
    // It is never opened, and a stack's own setting must not ask for a driver that is absent.
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: 'sqlite://',
  };
}
