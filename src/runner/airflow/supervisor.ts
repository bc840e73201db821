/** Answers each message that Airflow's task runner sends to its supervisor, and notes what the try has come to. */
import { InputError, messageOf } from '../../core/base/errors.ts';
import type { RunChoice } from '../../core/task/task-record.ts';
import { runIdFor } from '../../core/time/dated-runs.ts';
import type { RunName } from '../peek/queries.ts';
import type { TryRequest } from '../sandbox.ts';
import type { Surroundings } from '../task/create-context.ts';
import {
  countRuns,
  countTasks,
  previousRun,
  taskStatesOf,
  type AboutRuns,
  type AboutTasks,
} from './about-runs.ts';
import { extrasOf, type OutletEvent } from './asset-events.ts';
import type { Setting, TaskFacts } from './facts.ts';
import { kindOf } from './import-task.ts';
import type { Instance } from './jobs.ts';
import { answerFrom, answerWith, NO_ANSWER, type Question } from './question.ts';
import { clockAhead, RUN_STATES, runNamed, timeOf } from './run-facts.ts';
import { readSetting, replyWith, textsToMask } from './settings.ts';
import { createXComs, RETURN_VALUE, sliceOf, type XComName, type XComs } from './xcoms.ts';

export interface Deferral {
  classpath: string;
  trigger_kwargs: string;
  /** In seconds. */
  trigger_timeout: number | null;
  next_method: string;
  next_kwargs: string;
}

/** The last message of a call of a task's code. */
export type Ending =
  | { type: 'SucceedTask' | 'RetryTask' }
  | { type: 'TaskState'; state: string }
  | { type: 'RescheduleTask'; reschedule_date: string }
  | ({ type: 'DeferTask' } & Deferral);

/** What a try remembers from one call to the next. */
export interface Remembered {
  firstCheckAt?: number;
  question?: Question;
  xcoms?: [string, string][];
}

export interface Heard {
  xcoms: XComs;
  ending?: Ending;
  /** The length of its output, if a task is mapped over that. */
  length?: number;
  rendered?: Record<string, unknown>;
  triggers?: { conf?: string; run: RunChoice };
  question?: Question;
  /** Why the latest signal is no answer to that. */
  badAnswer?: string;
  /** Airflow takes a failed read of a Variable for its absence, and would go on with the default. */
  unanswered?: string;
}

type Reply = object | string | undefined;
type Answers = Record<string, (message: never) => Reply | Promise<Reply>>;

const OK = { type: 'OKResponse', ok: true };

/** Gives the function that answers one message, as JSON text. */
export function superviseTry(
  request: TryRequest,
  task: TaskFacts,
  instance: Instance,
  remembered: Remembered,
  { services, now }: Surroundings,
): { heard: Heard; send(message: { type: string }): Promise<string | undefined>; types: string[] } {
  const { peek } = services;
  const { dag } = request;
  const ownRun: RunName = { id: request.run };
  const xcoms = createXComs(instance, !request.call, peek, remembered.xcoms);
  const heard: Heard = { xcoms, question: remembered.question };
  function ends(ending: Ending & { rendered_map_index?: string | null }): undefined {
    heard.ending = ending;
    if (ending.rendered_map_index)
      heard.rendered = { ...heard.rendered, map_index: ending.rendered_map_index };
  }
  const refuse = (what: string) => (): never => {
    throw new InputError(`Millrace cannot answer this task: ${what}`);
  };
  async function setting(wanted: Setting): Promise<object> {
    try {
      return replyWith(wanted, await readSetting(wanted, services));
    } catch (error) {
      heard.unanswered = `It could not read "${wanted.name}". ${messageOf(error)}`;
      throw error;
    }
  }
  const assetWhere =
    (field: 'name' | 'uri') =>
    (asked: Record<string, string>): object => {
      const value = asked[field];
      return { type: 'AssetResult', name: value, uri: value, group: 'asset' };
    };

  const answers: Answers = {
    SucceedTask(ending: Ending & { outlet_events: OutletEvent[] | null }) {
      for (const [key, json] of extrasOf(ending.outlet_events ?? [])) xcoms.own.set(key, json);
      ends(ending);
      return undefined;
    },
    RetryTask: ends,
    TaskState: ends,
    RescheduleTask: ends,
    DeferTask: ends,
    // The XCom that comes before it says the same, and does so for an item too.
    SkipDownstreamTasks: () => undefined,
    SetRenderedFields: ({ rendered_fields }: { rendered_fields: Heard['rendered'] }) =>
      void (heard.rendered = rendered_fields),
    GetTaskRescheduleStartDate: () => ({
      type: 'TaskRescheduleStartDate',
      start_date: timeOf((remembered.firstCheckAt ?? now()) - clockAhead({ now })),
    }),

    SetXCom(message: XComName & { value: string; mapped_length: number | null }) {
      xcoms.set(message, message.value);
      if (message.key === RETURN_VALUE) heard.length = message.mapped_length ?? undefined;
      return undefined;
    },
    DeleteXCom(name: XComName) {
      xcoms.set(name, undefined);
      return undefined;
    },
    GetXCom: async (name: XComName) =>
      `{"type":"XComResult","key":${JSON.stringify(name.key)},"value":${(await xcoms.one(name)) ?? 'null'}}`,
    GetNumberXComs: async (name: XComName) => ({
      type: 'XComCountResponse',
      len: (await xcoms.all(name)).length,
    }),
    async GetXComSequenceItem(name: XComName & { offset: number }) {
      const value = (await xcoms.all(name)).at(name.offset);
      return value === undefined
        ? { type: 'ErrorResponse', error: 'XCOM_NOT_FOUND' }
        : `{"type":"XComSequenceIndexResult","root":${value}}`;
    },
    GetXComSequenceSlice: async (name: XComName & Record<'start' | 'stop' | 'step', number | null>) =>
      `{"type":"XComSequenceSliceResult","root":[${sliceOf(await xcoms.all(name), name.start, name.stop, name.step).join()}]}`,

    GetVariable: ({ key }: { key: string }) => setting({ type: 'GetVariable', name: key }),
    GetConnection: ({ conn_id }: { conn_id: string }) => setting({ type: 'GetConnection', name: conn_id }),
    PutVariable: ({ key, value }: { key: string; value: string | null }) =>
      services.setVariable(key, value ?? '').then(() => OK),
    DeleteVariable: ({ key }: { key: string }) => services.setVariable(key, null).then(() => OK),
    MaskSecret: ({ value, name }: { value: unknown; name: string | null }) =>
      services.mask(textsToMask(value, name)).then(() => undefined),

    GetDRCount: async (query: AboutRuns) => ({ type: 'DRCount', count: await countRuns(peek, query) }),
    GetTICount: async (query: AboutTasks) => ({ type: 'TICount', count: await countTasks(peek, query) }),
    GetTaskStates: async (query: AboutTasks) => ({
      type: 'TaskStatesResult',
      task_states: await taskStatesOf(peek, query),
    }),
    async GetDagRunState({ dag_id, run_id }: { dag_id: string; run_id: string }) {
      const run = await peek('run', { dag: dag_id, run: runNamed(run_id) });
      if (!run) throw new InputError(`${dag_id} has no run "${run_id}".`);
      return { type: 'DagRunStateResult', state: RUN_STATES[run.state] };
    },
    async GetPreviousDagRun({
      dag_id,
      logical_date,
      state,
    }: {
      dag_id: string;
      logical_date: string;
      state: string | null;
    }) {
      const before = dag_id === dag ? ownRun : { dated: Date.parse(logical_date) };
      return { type: 'PreviousDagRunResult', dag_run: await previousRun(peek, dag_id, before, state) };
    },
    async GetPrevSuccessfulDagRun() {
      const { data_interval_start, data_interval_end, start_date, end_date } =
        (await previousRun(peek, dag, ownRun, 'success')) ?? {};
      return {
        type: 'PrevSuccessfulDagRunResult',
        data_interval_start,
        data_interval_end,
        start_date,
        end_date,
      };
    },
    async TriggerDagRun(asked: {
      dag_id: string;
      run_id: string;
      logical_date: string | null;
      conf: string;
      reset_dag_run: boolean;
    }) {
      if (kindOf(task) !== 'trigger' || asked.dag_id !== task.trigger_dag_id)
        throw new InputError(
          'Only a TriggerDagRunOperator that is a task of the DAG may start a run, and only of its own trigger_dag_id.',
        );
      const dated = task.logical_date && asked.logical_date ? Date.parse(asked.logical_date) : undefined;
      const id = runIdFor(asked.run_id);
      const names: RunName[] = dated === undefined ? [{ id }] : [{ dated }, { id }];
      for (const run of asked.reset_dag_run ? [] : names)
        if (await peek('run', { dag: asked.dag_id, run }))
          return { type: 'ErrorResponse', error: 'DAGRUN_ALREADY_EXISTS' };
      heard.triggers = { conf: asked.conf === 'null' ? undefined : asked.conf, run: { id, dated } };
      return OK;
    },

    ValidateInletsAndOutlets: () => ({ type: 'InactiveAssetsResult' }),
    GetAssetByName: assetWhere('name'),
    GetAssetByUri: assetWhere('uri'),
    GetAssetEventByAsset: refuse(
      "it keeps no history of an asset's events for inlet_events. Use triggering_asset_events, or an XCom.",
    ),
    GetAssetEventByAssetAlias: refuse('it follows no AssetAlias.'),
    ResendLoggingFD: refuse('every task runs as the same user, and ResendLoggingFD is for run_as_user.'),

    CreateHITLDetailPayload({ options, subject, body, defaults, multiple, params }: Question) {
      heard.question = { options, subject, body, defaults, multiple, params };
      return undefined;
    },
    async GetHITLDetailResponse() {
      const signal = await peek('signal', {});
      const answer =
        signal && heard.question && answerFrom(heard.question, signal.payload, signal.sentAt ?? now());
      if (typeof answer === 'string') heard.badAnswer = answer;
      return answer && typeof answer === 'object' ? answer : NO_ANSWER;
    },
    UpdateHITLDetail: ({
      chosen_options,
      params_input,
    }: {
      chosen_options: string[];
      params_input: unknown;
    }) => answerWith(chosen_options, params_input, now()),
  };

  async function send(message: { type: string }): Promise<string | undefined> {
    const answer = answers[message.type] ?? refuse(`it does not know the message ${message.type}.`);
    const reply = await answer(message as never);
    return typeof reply === 'object' ? JSON.stringify(reply) : reply;
  }
  return { heard, send, types: Object.keys(answers) };
}
