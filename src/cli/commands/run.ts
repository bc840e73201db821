import { InputError } from '../../core/input-error.ts';
import { isAtRest, refOf } from '../../core/run/run.ts';
import { listOf } from '../../core/words.ts';
import type { KnownDag } from '../../engine/known-dag.ts';
import { viewRun } from '../../engine/queries/run-view.ts';
import { loadJson } from '../../engine/records/payloads.ts';
import { runRecords, unfinishedRuns } from '../../engine/records/runs.ts';
import { confJson, isGeneratedId, trigger } from '../../engine/requests/trigger.ts';
import { readRun } from '../../engine/run-selection.ts';
import { requireConfig } from '../../local/code.ts';
import { slotsOf } from '../../local/local-engine.ts';
import type { Workspace } from '../../local/workspace.ts';
import { formatMistake } from '../../runner/project/inspection.ts';
import { describeRun, describeTasks, TASKS_LISTED } from '../describe.ts';
import { fromFile } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { readConf } from '../read-conf.ts';
import { tell } from '../terminal.ts';
import { exitCodeOf, waitForRuns } from '../wait-for-runs.ts';

interface RunOptions {
  date?: string;
  id?: string;
  conf?: string;
  slots?: number;
}

export async function run(
  invocation: Invocation,
  options: RunOptions,
  named: string | undefined,
): Promise<number> {
  const { date, slots } = options;
  const conf = readConf(options.conf);
  const code = invocation.code();
  const [dag, config] = await Promise.all([
    fromFile(invocation, named ?? (await onlyDag(invocation))),
    requireConfig(code),
  ]);
  const workspace = await invocation.workspace();
  const { engine } = workspace;
  code.pool.warm(
    Math.min(
      slotsOf({ config, slots }),
      dag.graph.spec.tasks.filter(({ after }) => after.length === 0).length,
    ),
    'worker',
  );

  const id = options.id ?? (date === undefined ? await interruptedRun(workspace, dag, conf) : undefined);
  const asked = await trigger(engine, dag, { date, id, conf }, 'run');
  const resumed = Object.keys(asked.counts).some((state) => state !== 'pending' && state !== 'skipped');
  tell(`${resumed ? 'Resuming' : 'Running'} ${asked.dag} ${describeRun(asked)}`);
  const end = await waitForRuns(invocation, { dag, runs: [asked], config, slots });

  const view = await viewRun(engine, await readRun(engine, dag, { id: asked.run }));
  invocation.show(view, () => describeTasks(view, TASKS_LISTED));
  return exitCodeOf(end, [view.state]);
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
      isAtRest(left) ||
      presence.isServed(refOf(left))
    )
      continue;
    if ((await loadJson(engine.blobs, left.request.conf)) === confJson(conf)) return left.id;
  }
  return undefined;
}
