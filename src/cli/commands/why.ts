import type { Explanation } from '../../engine/queries/why.ts';
import type { OneRun } from '../../engine/run-selection.ts';
import { connect } from '../connect.ts';
import { describeRun, NO_ENGINE, stateWord } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine } from '../terminal.ts';

export async function why(
  invocation: Invocation,
  { date, id }: OneRun,
  dag: string,
  task: string | undefined,
): Promise<number> {
  const { operations, isServed } = await connect(invocation);
  const explanation = await operations.why({ dag, date, id, task });
  if (explanation.unfinished && !isServed(explanation)) explanation.reason += ` ${NO_ENGINE}`;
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
