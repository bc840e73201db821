/** A human-in-the-loop operator's question, which a signal answers. */
import { listOf } from '../../core/base/words.ts';
import { isJsonObject } from '../../core/conf/json-schema.ts';
import { timeOf } from './run-facts.ts';

export interface Question {
  options: string[];
  subject: string;
  body: string | null;
  defaults: string[] | null;
  multiple: boolean | null;
  params: Record<string, unknown> | null;
}

export const NO_ANSWER = {
  type: 'HITLDetailResponse',
  response_received: false,
  responded_at: null,
  chosen_options: null,
};

export function answerWith(chosen: string[], input: unknown, at: number): object {
  const by = { id: 'signal', name: 'signal' };
  return {
    ...NO_ANSWER,
    response_received: true,
    responded_by_user: by,
    responded_at: timeOf(at),
    chosen_options: chosen,
    params_input: input,
  };
}

/** A payload is an option, a list of them, or `{ chosen_options, params_input }`. Gives a sentence if it is no answer. */
export function answerFrom(question: Question, payload: string | undefined, at: number): object | string {
  const { options, defaults, multiple, params } = question;
  const given: unknown = JSON.parse(payload ?? '{}');
  const {
    chosen_options: named,
    params_input: input = {},
    ...stray
  } = isJsonObject(given) ? given : { chosen_options: given };
  const chosen = [named ?? defaults ?? (options.length === 1 ? options : [])].flat().map(String);
  const unknown = isJsonObject(input)
    ? Object.keys(input).filter((name) => !Object.hasOwn(params ?? {}, name))
    : ['params_input'];
  const [misfit] = [...Object.keys(stray), ...unknown];
  if (misfit !== undefined) return `Its signal holds "${misfit}", which it does not take.`;
  if (chosen.length === 0 || (chosen.length > 1 && !multiple) || chosen.some((one) => !options.includes(one)))
    return 'Its signal does not choose among its options.';
  const usual = Object.entries(params ?? {}).map(
    ([name, param]) => [name, isJsonObject(param) ? param.value : param] as const,
  );
  return answerWith(chosen, { ...Object.fromEntries(usual), ...(input as object) }, at);
}

export function describeQuestion({ subject, options }: Question, dag: string, task: string): string {
  const choices = listOf(options.map((option) => JSON.stringify(option)));
  return `It asks "${subject}". Answer with "millrace signal ${dag} ${task} --payload", and ${options.length > 1 ? 'a choice of ' : ''}${choices}.`;
}
