/** The line between the runner, which holds the lease, and the place where a task's own code runs. */
import type { Outcome, Trace } from '../core/task/task-record.ts';
import type { Call } from '../engine/store/action-workload.ts';
import type { Peek } from './peek/queries.ts';

export interface TryRequest {
  /** Whose code it is: a DAG's id, or `NO_DAG` for the config's. */
  code: string;
  /** The release that holds that code. */
  release?: string;
  dag: string;
  task: string;
  run: string;
  try: number;
  /** The tries that have failed since the task was last opened. */
  failures?: number;
  interval?: { start: number; end: number };
  date: string;
  /** JSON text. */
  conf: string;
  /** The updates of datasets that started the run, as JSON text. */
  updates?: string;
  shadow: boolean;
  /** For an item of a mapped task: its position in the list, and its value as JSON text. */
  item?: { index: number; json: string };
  /** What the try last saved, as JSON text. */
  state?: string;
  /** The key of its remote job. */
  job?: string;
  jobTimeout?: number;
  /** An earlier call may have started that job. */
  inDoubt?: boolean;
  /** The config's interpreter. */
  python?: string;
  /** For an action: what to call, in place of the task's work. */
  call?: Call;
}

/** What a try may ask of its runner. Arguments and results are plain, as they may cross a process boundary. */
export interface Services {
  /** JSON text. */
  output(task: string): Promise<string | undefined>;
  /**
   * The path of a JSON object with the outputs of the parents that succeeded, alone in a new scratch folder.
   * A parent is listed under its id, unless `renamed` pairs that with another.
   */
  inputsFile(renamed?: [string, string][]): Promise<string>;
  secret(name: string): Promise<string>;
  secretIfAny(name: string): Promise<string | undefined>;
  /** Hides some texts in logs from now on. */
  mask(texts: string[]): Promise<void>;
  /** Says which secret a JSON text holds, and where, if it holds one. `what` names the text. */
  findSecret(json: string, what: string): Promise<string | undefined>;
  /** JSON text. */
  connection(name: string): Promise<string>;
  connectionIfAny(name: string): Promise<string | undefined>;
  /** An Airflow Variable: as a task has set it, or else as the config has it. */
  variable(name: string): Promise<string | undefined>;
  configuredVariable(name: string): Promise<string | undefined>;
  setVariable(name: string, value: string | null): Promise<void>;
  peek: Peek;
  /** Both take and give JSON text. */
  rankZones(cluster: string): Promise<string>;
  ranShort(place: string): Promise<void>;
  /** Takes a task's present and former ids as JSON text, and gives the one that the run knows it by. */
  idInRun(ids: string): Promise<string | undefined>;
  /** Takes JSON text. */
  sendMail(mail: string): Promise<void>;
  /** A new, empty folder that lasts as long as the try. */
  scratch(): Promise<string>;
  publish(target: string, file: string): Promise<string>;
  fetch(target: string): Promise<string | undefined>;
}

/** `values` and `details` are JSON text: see `TaskRecord`. */
export type TryResult = { trace?: Trace; values?: string; details?: string } &
  /** `skips` has the ids of the tasks that one which may skip others has skipped. */
  (
    | (Extract<Outcome, { kind: 'succeeded' }> & { output?: string; skips?: string[] })
    /** `crashed`: the failure was not the code's own answer. `quotesLog`: the log's last lines belong to the reason. */
    | (Extract<Outcome, { kind: 'failed' }> & { crashed?: boolean; quotesLog?: boolean })
    | (Extract<Outcome, { kind: 'later' }> & { state?: string; remote?: string })
    | Extract<Outcome, { kind: 'skipped' | 'lost' }>
  );

export interface TryHooks {
  services: Services;
  /** The task's code is loaded and about to run. Its timeout counts from here. */
  began(): void;
  log(text: string): void;
}

export interface RunningTry {
  /** Settles once nothing of the try runs any more. It never rejects. */
  result: Promise<TryResult>;
  /** Aborts the task's signal, and then ends it by force. */
  stop(reason: string): void;
}

export interface Sandbox {
  start(request: TryRequest, hooks: TryHooks): RunningTry;
}

export const NEVER_STORED =
  'A secret is never stored. Leave it out, and ask for it where it is needed. If the match is chance, give the secret a less common value.';

export function missingCode({ dag, task, call }: TryRequest): TryResult {
  const what = !call || call.kind === 'cancel' ? `task "${task}" in ${dag}` : `such ${call.kind}`;
  return { kind: 'lost', cause: 'missing', reason: `The deployed code has no ${what}.` };
}
