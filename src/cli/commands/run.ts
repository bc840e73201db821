import { isDeepStrictEqual } from 'node:util';
import { setTimeout as delay } from 'node:timers/promises';
import type { Operations } from '../../api/operations.ts';
import { InputError } from '../../core/base/errors.ts';
import { listOf } from '../../core/base/words.ts';
import { isIdle, refOf } from '../../core/run/run.ts';
import { isGeneratedId, trigger } from '../../engine/commands/trigger.ts';
import { acceptConf } from '../../engine/reads/accept-conf.ts';
import type { KnownDag } from '../../engine/reads/known-dag.ts';
import type { OneRun } from '../../engine/reads/select-runs.ts';
import type { NoteOption } from '../../engine/records/audit.ts';
import { loadJson } from '../../engine/records/payloads.ts';
import { runRecords, unfinishedRuns } from '../../engine/records/runs.ts';
import { requireConfig } from '../../local/code.ts';
import type { DriveEnd } from '../../local/drive/drive.ts';
import type { Workspace } from '../../local/workspace.ts';
import type { RunSummary } from '../../replies/parts.ts';
import { formatMistake } from '../../runner/inspect/inspection.ts';
import { connect, type Local } from '../connect.ts';
import { describeExplanation, describeRun, type BriefRun, TASKS_LISTED } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { tellNextSteps, type Suspect } from '../next-steps.ts';
import { readJsonOption } from '../read-json.ts';
import { showRun } from '../show-run.ts';
import { tell } from '../terminal.ts';
import { exitCodeOf, waitForRuns } from '../wait-for-runs.ts';
import type { TriggerOptions } from './trigger.ts';

const POLL_MS = 1000;

interface RunOptions extends TriggerOptions {
  slots?: number;
}

type Request = OneRun & NoteOption & { conf: unknown };

export async function run(
  invocation: Invocation,
  options: RunOptions,
  named: string | undefined,
): Promise<number> {
  const { date, id, note } = options;
  const request = { date, id, note, conf: readJsonOption('--conf', options.conf) };
  const connection = await connect(invocation);
  const { operations, local } = connection;
  const [asked, end] = await (local
    ? runHere(invocation, local, named, request, options.slots)
    : runThere(invocation, operations, named, request));
  const view = await showRun(invocation, connection, { dag: asked.dag, id: asked.run }, TASKS_LISTED);
  if (view.state === 'failed') tellNextSteps(invocation, view, await firstFailure(operations, view));
  return exitCodeOf(end, [view.state]);
}

/** The first task that failed, with the first of its items that did. */
async function firstFailure(operations: Operations, { dag, run: id, tasks }: BriefRun): Promise<Suspect[]> {
  const [task, view] = Object.entries(tasks).find(([, { state }]) => state === 'failed') ?? [];
  if (task === undefined) return [];
  const page = view?.items && (await operations.listItems({ dag, id, task, state: 'failed', limit: 1 }));
  return [{ task, state: 'failed', item: page?.items[0]?.index }];
}

function announce(asked: RunSummary): void {
  const resumed = Object.keys(asked.counts).some((state) => state !== 'pending' && state !== 'skipped');
  tell(`${resumed ? 'Resuming' : 'Running'} ${asked.dag} ${describeRun(asked)}`);
}

async function runThere(
  invocation: Invocation,
  operations: Operations,
  dag: string | undefined,
  request: Request,
): Promise<[RunSummary, DriveEnd]> {
  if (dag === undefined) throw new InputError('Name the DAG to run. "millrace status --url" lists them.');
  const asked = await operations.trigger({ dag, ...request });
  announce(asked);
  const signal = invocation.interruption();
  for (let said = ''; !signal.aborted; await delay(POLL_MS)) {
    const explanation = await operations.why({ dag, id: asked.run });
    if (!explanation.unfinished) return [asked, 'done'];
    const words = describeExplanation(explanation);
    if (words !== said) tell((said = words));
  }
  tell('No longer waiting. The run goes on.');
  return [asked, 'interrupted'];
}

async function runHere(
  invocation: Invocation,
  local: Local,
  named: string | undefined,
  request: Request,
  slots: number | undefined,
): Promise<[RunSummary, DriveEnd]> {
  const code = invocation.code();
  const [dag, config] = await Promise.all([
    local.dags.fromFile(named ?? (await onlyDag(invocation))),
    requireConfig(code),
  ]);
  const id =
    request.id ?? (request.date === undefined ? await interruptedRun(local, dag, request.conf) : undefined);
  const asked = await trigger(local.engine, dag, { ...request, id }, 'run');
  announce(asked);
  const { releases = [] } = (await runRecords.read(local.engine.table, asked))?.value ?? {};
  if (releases.some((one) => one && one !== dag.state.release))
    tell(
      `It keeps the code that it began with. To run the current code, use "millrace clear ${asked.dag} --id ${asked.run}".`,
    );
  return [asked, await waitForRuns(invocation, { dag, runs: [asked], config, slots })];
}

async function onlyDag(invocation: Invocation): Promise<string> {
  const { dags, mistakes } = await invocation.code().loadProject();
  const [only, ...others] = dags.keys();
  if (only !== undefined && others.length === 0 && mistakes.length === 0) return only;
  const advice =
    only === undefined ? 'No DAG has loaded.' : `Name the DAG to run: ${listOf([...dags.keys()], 20)}.`;
  throw new InputError([advice, ...mistakes.map(formatMistake)].join('\n'));
}

/** With no schedule and no --id, the same command still resumes: it takes the run that it left unfinished. */
async function interruptedRun(
  { engine, presence }: Workspace,
  dag: KnownDag,
  conf: unknown,
): Promise<string | undefined> {
  if (dag.graph.spec.schedule) return undefined;
  for (const stored of await runRecords.readMany(
    engine.table,
    await unfinishedRuns(engine.table, dag.state.id),
  )) {
    const left = stored?.value;
    if (
      left?.request.origin !== 'run' ||
      !isGeneratedId(left.id) ||
      isIdle(left) ||
      presence.isServed(refOf(left))
    )
      continue;
    const [had, asked] = [
      await loadJson(engine.blobs, left.request.conf),
      await acceptConf(dag.graph.spec, conf),
    ];
    if (isDeepStrictEqual(JSON.parse(had ?? 'null'), JSON.parse(asked ?? 'null'))) return left.id;
  }
  return undefined;
}
