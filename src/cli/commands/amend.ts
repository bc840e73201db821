import type { Operations } from '../../api/operations.ts';
import { countOf, listOf, withCommas } from '../../core/base/words.ts';
import { isIdle, type Run, type RunRef } from '../../core/run/run.ts';
import { describeRunsByDag } from '../../core/staleness/describe.ts';
import { SECOND } from '../../core/time/duration.ts';
import type { AmendOptions, CancelOptions } from '../../engine/commands/amend.ts';
import { wholeAmendment } from '../../engine/commands/amendment.ts';
import { runRecords } from '../../engine/records/runs.ts';
import { requireConfig } from '../../local/code.ts';
import { isLoaded } from '../../local/load-dag.ts';
import type { Amendment } from '../../replies/parts.ts';
import { connect, type Local } from '../connect.ts';
import { describeRun, NO_ENGINE, stateWord } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { agreed, exitCodes, tell } from '../terminal.ts';
import { exitCodeOf, waitForRuns, type Wait } from '../wait-for-runs.ts';

const RUNS_LISTED = 10;

interface Options extends AmendOptions {
  yes?: boolean;
  wait?: boolean;
  slots?: number;
}

interface Request {
  dag: string;
  verb: string;
  past: string;
  /** It is recorded before any code is loaded, so a broken file cannot hold it up. Only teardowns run after it. */
  stops?: boolean;
  send: (
    operations: Operations,
    page: Pick<AmendOptions, 'dryRun' | 'cursor' | 'token'>,
  ) => Promise<Amendment>;
}

function runsOf({ date, id, from, to, note }: Options): CancelOptions {
  return { date, id, from, to, note };
}

function tasksOf(options: Options): AmendOptions {
  const { tasks, item, upstream, downstream, failed } = options;
  return { ...runsOf(options), tasks, item, upstream, downstream, failed };
}

export function clear(invocation: Invocation, options: Options, dag: string): Promise<number> {
  const send: Request['send'] = (operations, page) =>
    operations.clear({ dag, ...tasksOf(options), sameCode: options.sameCode, ...page });
  return amend(invocation, options, { dag, verb: 'clear', past: 'Cleared', send });
}

export function mark(invocation: Invocation, options: Options, dag: string, state: string): Promise<number> {
  const send: Request['send'] = (operations, page) =>
    operations.mark({ dag, state, ...tasksOf(options), ...page });
  return amend(invocation, options, { dag, verb: 'mark', past: 'Marked', send });
}

/** Cancelling loses no result, and is often urgent, so it does not ask. */
export function cancel(invocation: Invocation, options: Options, dag: string): Promise<number> {
  const send: Request['send'] = (operations, page) => operations.cancel({ dag, ...runsOf(options), ...page });
  return amend(
    invocation,
    { ...options, yes: true, wait: true },
    { dag, verb: 'cancel', past: 'Cancelled', send, stops: true },
  );
}

/** Previews, asks, records the request, and runs what it reopened unless another engine will. */
async function amend(invocation: Invocation, options: Options, request: Request): Promise<number> {
  const { operations, local, isServed } = await connect(invocation);
  async function load(): Promise<Pick<Wait, 'dag' | 'config'> | undefined> {
    const dag = options.wait ? await local?.dags.newest(request.dag) : undefined;
    if (!dag || !isLoaded(dag)) return undefined;
    // A cancel does not stay for a run that was triggered earlier, unless a teardown is itself a trigger.
    const leaves = request.stops && !dag.graph.spec.tasks.some((task) => task.teardown && task.triggers);
    return {
      dag: leaves ? { ...dag, triggered: new Map() } : dag,
      config: await requireConfig(invocation.code()),
    };
  }
  let loaded = request.stops ? undefined : await load();
  let toldAt = 0;
  const send = (dryRun?: boolean, token?: string): Promise<Amendment> =>
    wholeAmendment(async (cursor) => {
      const page = await request.send(operations, { dryRun, cursor, ...(token && { token }) });
      if (page.progress && !dryRun && Date.now() - toldAt >= SECOND) {
        toldAt = Date.now();
        const { done, total } = page.progress;
        const past = page.state === 'done' ? request.past : 'Checked';
        tell(`${past} ${withCommas(done)} of ${countOf(total, 'interval')} so far.`);
      }
      return page;
    });
  const inWords = (amendment: Amendment): string => describe(amendment, request, options);
  const preview = options.dryRun || options.yes ? undefined : await send(true);
  if (preview && preview.taskInstances > 0 && !(await agreed(inWords(preview)))) {
    invocation.show(preview, () => 'Nothing was changed.');
    return exitCodes.done;
  }
  const amendment = await send(options.dryRun, preview?.token);
  const standing = local && !options.dryRun ? await readRuns(local, amendment.runs) : [];
  const unserved = amendment.runs.filter(
    (run, at) => standing[at] && !isIdle(standing[at]) && !isServed(run),
  );
  if (request.stops && unserved.length > 0) loaded = await load();
  if (unserved.length === 0 || !local || !loaded) {
    invocation.show(amendment, inWords);
    if (unserved.length > 0) tell(NO_ENGINE);
    return exitCodes.done;
  }

  tell(inWords(amendment));
  const end = await waitForRuns(invocation, { ...loaded, runs: unserved, slots: options.slots });
  const after = await readRuns(local, amendment.runs);
  const results = amendment.runs.map((run, at) => ({ ...run, state: after[at]?.status.state ?? 'failed' }));
  invocation.show({ ...amendment, results }, () =>
    results.map((run) => `${run.dag} ${describeRun(run)}: ${stateWord(run.state)}`).join('\n'),
  );
  const ranHere = new Set(unserved.map(({ run }) => run));
  return exitCodeOf(
    end,
    results
      .filter(({ run, state }) => ranHere.has(run) && !(request.stops && state === 'cancelled'))
      .map(({ state }) => state),
  );
}

async function readRuns({ engine }: Local, runs: readonly RunRef[]): Promise<(Run | undefined)[]> {
  return (await runRecords.readMany(engine.table, runs)).map((stored) => stored?.value);
}

function describe(amendment: Amendment, { verb, past }: Request, { sameCode }: Options): string {
  const { state, dag, runs, tasks, taskInstances, freed, releases, stale } = amendment;
  if (taskInstances === 0) return `There is nothing to ${verb}: no task in those runs of ${dag} fits.`;
  const lines = runs.map(
    (run) => `  ${describeRun(run)}: ${countOf(run.taskInstances, 'task')}${freed ? ' in all' : ''}`,
  );
  if (lines.length > RUNS_LISTED) lines.splice(RUNS_LISTED - 2, lines.length - RUNS_LISTED + 1, '  …');
  const lead = state === 'done' ? past : `This would ${verb}`;
  const others = new Set(freed?.tasks);
  const own = tasks.filter((task) => !others.has(task));
  const summary = `${lead} ${countOf(taskInstances - (freed?.taskInstances ?? 0), 'task')} in ${countOf(runs.length, 'run')} of ${dag}: ${listOf(own, 30)}`;
  if (freed) lines.push(`That lets ${countOf(freed.taskInstances, 'task')} run: ${listOf(freed.tasks, 30)}`);
  const which = sameCode
    ? 'the code that ran before'
    : releases.length === 1
      ? 'the current code'
      : 'the code';
  if (releases.length > 0) lines.push(`They run ${which}: release ${listOf(releases, 5)}.`);
  if (stale)
    lines.push(
      `That leaves stale ${stale.more ? 'at least ' : ''}${describeRunsByDag(stale.runs)}: ${listOf(stale.tasks)}. "millrace refresh" repairs them afterwards.`,
    );
  return [summary, ...lines].join('\n');
}
