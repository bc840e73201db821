import { type Explanation, why as explain } from '../../engine/queries/why.ts';
import type { OneRun } from '../../engine/run-selection.ts';
import { describeRun, NO_ENGINE, stateWord } from '../describe.ts';
import { fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine } from '../terminal.ts';

export async function why(
  invocation: Invocation,
  options: OneRun,
  id: string,
  task: string | undefined,
): Promise<number> {
  const { engine, presence } = await invocation.workspace();
  const explanation = await explain(engine, await fromState(invocation, id), { ...options, task });
  if (explanation.unfinished && !presence.isServed(explanation)) explanation.reason += ` ${NO_ENGINE}`;
  invocation.show(explanation, describeExplanation);
  return exitCodes.done;
}

export function describeExplanation(explanation: Explanation): string {
  const { dag, task, state, reason, causes } = explanation;
  return [
    `${[dag, describeRun(explanation), task].filter(Boolean).join(' ')}: ${state === 'none' ? 'not run' : stateWord(state)}`,
    oneLine(reason),
    ...causes.map((cause) => `  ${cause.task} (${stateWord(cause.state)}): ${oneLine(cause.reason)}`),
  ].join('\n');
}
