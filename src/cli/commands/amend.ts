import { InputError } from '../../core/input-error.ts';
import { isAtRest, type Run, type RunRef } from '../../core/run/run.ts';
import { countOf, listOf } from '../../core/words.ts';
import type { Engine } from '../../engine/engine.ts';
import type { KnownDag } from '../../engine/known-dag.ts';
import { runRecords } from '../../engine/records/runs.ts';
import * as requests from '../../engine/requests/amend.ts';
import { requireConfig } from '../../local/code.ts';
import type { LoadedDag } from '../../local/load-dag.ts';
import { describeRun, NO_ENGINE, stateWord } from '../describe.ts';
import { fromFileOrState, fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { confirm, exitCodes, tell } from '../terminal.ts';
import { exitCodeOf, waitForRuns } from '../wait-for-runs.ts';

const RUNS_LISTED = 10;

interface Options extends requests.AmendOptions {
  yes?: boolean;
  wait?: boolean;
  slots?: number;
}

type Request = (engine: Engine, dag: KnownDag, options: requests.AmendOptions) => Promise<requests.Amendment>;

export async function clear(invocation: Invocation, options: Options, id: string): Promise<number> {
  return amend(
    invocation,
    options,
    await fromFileOrState(invocation, id),
    ['clear', 'Cleared'],
    requests.clear,
  );
}

export async function mark(
  invocation: Invocation,
  options: Options,
  id: string,
  state: string,
): Promise<number> {
  const request: Request = (engine, dag, selection) => requests.mark(engine, dag, state, selection);
  return amend(invocation, options, await fromFileOrState(invocation, id), ['mark', 'Marked'], request);
}

export async function cancel(invocation: Invocation, options: Options, id: string): Promise<number> {
  // Cancelling loses no result, and is often urgent, so it does not ask.
  const now = { ...options, yes: true, wait: false };
  return amend(invocation, now, await fromState(invocation, id), ['cancel', 'Cancelled'], requests.cancel);
}

/** Previews, asks, records the request, and runs what it reopened unless another engine will. */
async function amend(
  invocation: Invocation,
  options: Options,
  dag: KnownDag | LoadedDag,
  [verb, past]: [verb: string, past: string],
  request: Request,
): Promise<number> {
  const { engine, presence } = await invocation.workspace();
  const config = 'bundle' in dag ? await requireConfig(invocation.code()) : {};
  const inWords = (amendment: requests.Amendment): string =>
    describe(amendment, verb, amendment.state === 'done' ? past : `This would ${verb}`);
  if (!options.dryRun && !options.yes) {
    const preview = await request(engine, dag, { ...options, dryRun: true });
    if (preview.taskInstances > 0 && !(await agreed(inWords(preview)))) {
      invocation.show(preview, () => 'Nothing was changed.');
      return exitCodes.done;
    }
  }
  const amendment = await request(engine, dag, options);
  const read = async (runs: readonly RunRef[]): Promise<(Run | undefined)[]> =>
    (await runRecords.readMany(engine.table, runs)).map((one) => one?.value);
  const standing = options.dryRun ? [] : await read(amendment.runs);
  const unserved = amendment.runs.filter(
    (run, at) => standing[at] && !isAtRest(standing[at]) && !presence.isServed(run),
  );
  if (unserved.length === 0 || !options.wait || !('bundle' in dag)) {
    invocation.show(amendment, inWords);
    if (unserved.length > 0) tell(NO_ENGINE);
    return exitCodes.done;
  }

  tell(inWords(amendment));
  const end = await waitForRuns(invocation, { dag, runs: unserved, config, slots: options.slots });
  const states = (await read(unserved)).map((run) => run?.state ?? 'failed');
  const results = unserved.map((run, at) => ({ ...run, state: states[at] ?? 'failed' }));
  invocation.show({ ...amendment, results }, () =>
    results.map((run) => `${run.dag} ${describeRun(run)}: ${stateWord(run.state)}`).join('\n'),
  );
  return exitCodeOf(end, states);
}

function agreed(preview: string): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new InputError(`${preview}\nThere is no terminal to ask on. Add --yes to go ahead.`);
  tell(preview);
  return confirm('Go ahead?');
}

function describe(
  { dag, runs, tasks, taskInstances }: requests.Amendment,
  verb: string,
  lead: string,
): string {
  if (taskInstances === 0) return `There is nothing to ${verb}: no task in those runs of ${dag} fits.`;
  const lines = runs.map((run) => `  ${describeRun(run)}: ${countOf(run.taskInstances, 'task')}`);
  if (lines.length > RUNS_LISTED) lines.splice(RUNS_LISTED - 2, lines.length - RUNS_LISTED + 1, '  …');
  const summary = `${lead} ${countOf(taskInstances, 'task')} in ${countOf(runs.length, 'run')} of ${dag}: ${listOf(tasks, 30)}`;
  return [summary, ...lines].join('\n');
}
