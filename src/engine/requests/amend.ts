/** Clear, mark and cancel. Each selects in the same way, and can be previewed. */
import type { Graph } from '../../core/graph.ts';
import { InputError } from '../../core/input-error.ts';
import { type Draft, isNew } from '../../core/run/draft.ts';
import * as requests from '../../core/run/requests.ts';
import { blankRun, type Request, type Run } from '../../core/run/run.ts';
import { requireMatches, selectTasks, type TaskSelection } from '../../core/select-tasks.ts';
import { suggest } from '../../core/words.ts';
import type { Engine } from '../engine.ts';
import type { KnownDag } from '../known-dag.ts';

import { runRecords } from '../records/runs.ts';
import type { Stored } from '../records/store.ts';
import { noSuchRun, requireEnded, type RunSelection, selectTargets, type Target } from '../run-selection.ts';
import { changeRun, draftOf, type RunChange } from '../scheduler/change-run.ts';
import { type Amendment, detailsOf, tally } from './amendment.ts';
import { requireDeployed, reserve } from './reserve.ts';

export interface CancelOptions extends RunSelection {
  /** Only say what would be touched. */
  dryRun?: boolean;
  /** The `next` of the request before. */
  cursor?: string;
}

export interface AmendOptions extends CancelOptions, TaskSelection {
  /** Only tasks that failed, were blocked by a failure, or were cancelled. */
  failed?: boolean;
}

interface Amend {
  /** For the audit log. */
  action: string;
  origin?: 'clear' | 'mark';
  /** Whether a run that does not exist is made. */
  creates?: boolean;
  touch(draft: Draft, selected: readonly number[]): number[];
}

const READ_AT_ONCE = 100;

export async function clear(engine: Engine, dag: KnownDag, options: AmendOptions): Promise<Amendment> {
  requireDeployed(dag);
  return amend(engine, dag, options, { action: 'clear', origin: 'clear', touch: requests.reopen });
}

export async function mark(
  engine: Engine,
  dag: KnownDag,
  typed: string,
  options: AmendOptions,
): Promise<Amendment> {
  const state = requests.markStates.find((known) => known === typed.trim().toLowerCase());
  if (!state)
    throw new InputError(`A task cannot be marked "${typed}". ${suggest(typed, requests.markStates)}`);
  const touch: Amend['touch'] = (draft, selected) => requests.mark(draft, selected, state);
  return amend(engine, dag, options, { action: `mark ${state}`, origin: 'mark', creates: true, touch });
}

export function cancel(engine: Engine, dag: KnownDag, options: CancelOptions): Promise<Amendment> {
  return amend(engine, dag, options, { action: 'cancel', touch: requests.cancel });
}

async function amend(engine: Engine, dag: KnownDag, options: AmendOptions, how: Amend): Promise<Amendment> {
  const now = engine.clock.now();
  const named = selectTargets(dag, options);
  if (!named) throw new InputError('Say which runs: give --date, --from with --to, or --id.');
  const targets = named.filter(({ interval }) => !interval || interval.end <= now);
  if (named[0] && targets.length === 0) requireEnded(dag, named[0], now);
  const { cursor = '', dryRun } = options;
  const ahead = targets.filter(({ run }) => run >= cursor);

  const request: Request = { id: engine.newId(), origin: how.origin ?? 'clear', at: now };
  const selections = new Map<Graph, number[]>();
  const touch = (draft: Draft): number[] => {
    const selected = selections.get(draft.graph) ?? selectTasks(draft.graph, options);
    selections.set(draft.graph, selected);
    return how.touch(draft, options.failed ? requests.onlyFailed(draft, selected) : selected);
  };
  const start = ({ run, interval }: Target): Omit<RunChange, 'apply'> => ({
    newest: dag.graph,
    blank: how.creates && interval ? blankRun(dag.graph, run, interval, request) : undefined,
  });

  const preview = tally(dag, 'preview');
  const touched: Target[] = [];
  let next: string | undefined;
  for await (const [target, stored] of withRecords(engine, dag, ahead)) {
    if (preview.isFull()) {
      next = target.run;
      break;
    }
    const draft = await draftOf(engine, stored, start(target));
    if (draft && preview.add(draft, touch(draft))) touched.push(target);
  }
  if (!cursor && selections.size === 0) throw noSuchRun(dag, targets);
  if (!cursor) requireMatches([...selections.keys()], options);
  if (dryRun) return { ...preview.total(), next };

  const done = tally(dag, 'done');
  if (touched.length > 0)
    await reserve(engine, dag, touched, { action: how.action, details: detailsOf(preview.total()) });
  // Oldest first, so that a task that depends on the past waits for its new result.
  for (const target of touched) {
    let last: [Draft, number[]] | undefined;
    const apply = (draft: Draft): boolean => {
      if (last && !isNew(draft) && draft.run.request.id === request.id) return false;
      const tasks = touch(draft);
      // After a lost reply there is nothing left to cancel, and the first count is the true one.
      if (tasks.length > 0 || how.origin) last = [draft, tasks];
      if (how.origin) draft.run.request = { ...request, conf: draft.run.request.conf };
      return tasks.length > 0;
    };
    await changeRun(engine, { dag: dag.state.id, run: target.run }, { ...start(target), apply });
    if (last) done.add(...last);
  }
  return { ...done.total(), next };
}

async function* withRecords(
  { table }: Engine,
  { state }: KnownDag,
  targets: readonly Target[],
): AsyncGenerator<[Target, Stored<Run> | undefined]> {
  for (let at = 0; at < targets.length; at += READ_AT_ONCE) {
    const some = targets.slice(at, at + READ_AT_ONCE);
    const stored = await runRecords.readMany(
      table,
      some.map(({ run }) => ({ dag: state.id, run })),
    );
    for (const [index, target] of some.entries()) yield [target, stored[index]];
  }
}
