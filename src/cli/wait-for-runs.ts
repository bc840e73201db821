import { listOf } from '../core/base/words.ts';
import { taskAt } from '../core/graph/graph.ts';
import { withItem } from '../core/items/names.ts';
import { isIdle, type RunRef } from '../core/run/run.ts';
import { owedTeardowns } from '../core/run/teardown.ts';
import type { Reader } from '../engine/context/engine.ts';
import { why } from '../engine/queries/why.ts';
import { readDag } from '../engine/reads/known-dag.ts';
import { nameIn } from '../engine/reads/labels.ts';
import { runRecords } from '../engine/records/runs.ts';
import { loadGraph } from '../engine/records/specs.ts';
import type { LoadedConfig } from '../local/code.ts';
import { drive, type DriveEnd } from '../local/drive/drive.ts';
import { deployWithTriggered, type LoadedDag } from '../local/load-dag.ts';
import type { RunLabel } from '../replies/parts.ts';
import { s3OnDemand } from './aws-on-demand.ts';
import { describeExplanation, TASKS_LISTED } from './describe.ts';
import type { Invocation } from './invocation.ts';
import { showProgress } from './progress.ts';
import { exitCodes, tell } from './terminal.ts';

export interface Wait {
  dag: LoadedDag;
  runs: readonly RunLabel[];
  config: LoadedConfig;
  slots: number | undefined;
}

/** Runs an engine, with a progress display, until these runs are idle or can go no further. */
export async function waitForRuns(
  invocation: Invocation,
  { dag, runs, config, slots }: Wait,
): Promise<DriveEnd> {
  const workspace = await invocation.workspace();
  const only = runs.length === 1 ? runs[0] && nameIn(dag, runs[0].run) : undefined;
  const progress = showProgress(invocation, {
    nameOf: (one) => (one.runName === only ? withItem(one) : `${one.runName} ${withItem(one)}`),
    listSuccesses: dag.graph.spec.tasks.length * runs.length <= TASKS_LISTED,
  });
  const end = await drive(
    workspace,
    runs.map(({ run }) => ({ dag: dag.state.id, run })),
    {
      config,
      slots,
      code: invocation.code(),
      s3: s3OnDemand,
      triggered: await deployWithTriggered(workspace.engine, dag),
      watcher: progress.watcher,
      onStep: progress.onStep,
      onAlert: progress.onAlert,
      onWait: (words) => progress.note(words),
      signal: invocation.interruption(),
    },
  ).finally(() => {
    progress.close();
  });

  if (end === 'interrupted') {
    tell('Interrupted. "millrace run" or "millrace dev" takes it up from here.');
    for (const { run } of runs) await warnOfTeardowns(workspace.engine, { dag: dag.state.id, run });
  }
  if (end !== 'stuck') return end;
  for (const { run } of runs) {
    const explanation = await why(workspace.engine, await readDag(workspace.engine, dag.state.id), {
      id: run,
    });
    if (!explanation.unfinished) continue;
    tell(describeExplanation(explanation));
    break;
  }
  return end;
}

/** An interrupted run is resumed later, so what its setups started is still there. */
async function warnOfTeardowns({ table, blobs }: Reader, ref: RunRef): Promise<void> {
  const run = (await runRecords.read(table, ref))?.value;
  if (!run || isIdle(run)) return;
  const graph = await loadGraph(blobs, run.spec);
  const owed = owedTeardowns(run, graph).map((task) => taskAt(graph, task).id);
  if (owed.length > 0)
    tell(
      `It has yet to tear down with ${listOf(owed)}. To do that now, use "millrace cancel ${ref.dag} --id ${ref.run}".`,
    );
}

export function exitCodeOf(end: DriveEnd, states: readonly string[]): number {
  if (end === 'interrupted') return exitCodes.interrupted;
  return states.every((state) => ['success', 'skipped', 'partial'].includes(state))
    ? exitCodes.done
    : exitCodes.failed;
}
