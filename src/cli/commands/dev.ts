import { once } from 'node:events';
import { serveOnLoopback, type LoopbackServer } from '../../api/loopback-server.ts';
import { noFiles } from '../../api/project-files.ts';
import { builtConsole } from '../../api/site-paths.ts';
import { messageOf } from '../../core/base/errors.ts';
import { countOf, listOf } from '../../core/base/words.ts';
import { withItem } from '../../core/items/names.ts';
import type { Run } from '../../core/run/run.ts';
import { hasEnded } from '../../core/run/status.ts';
import { runName } from '../../core/time/names.ts';
import { startDev, type Dev } from '../../local/dev.ts';
import { StateLostError } from '../../local/state-file.ts';
import { formatMistake } from '../../runner/inspect/inspection.ts';
import type { Project } from '../../runner/project/project.ts';
import { s3OnDemand } from '../aws-on-demand.ts';
import { stateWord } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { showProgress } from '../progress.ts';
import { exitCodes, paint } from '../terminal.ts';

export async function dev(
  invocation: Invocation,
  { slots, port }: { slots?: number; port?: number },
): Promise<number> {
  const interrupted = once(invocation.interruption(), 'abort');
  const code = invocation.code();
  const progress = showProgress(invocation, {
    nameOf: (one) => `${one.dag} ${one.runName} ${withItem(one)}`,
    listSuccesses: true,
  });
  const atWork = new Set<string>();
  let dags: Project['dags'] = new Map();

  function onStep(run: Run): void {
    if (run.slice) return;
    progress.onStep(run);
    const spec = dags.get(run.dag)?.spec;
    const name = `${run.dag} ${spec ? runName(run, spec) : run.id}`;
    const began = run.status.state === 'running' && !atWork.has(name);
    if (began) atWork.add(name);
    if (began || (hasEnded(run.status) && atWork.delete(name)))
      progress.note(`${name}: ${stateWord(run.status.state)}`);
  }

  const lost = new AbortController();
  const stateLost = once(lost.signal, 'abort');
  const onError = (error: unknown): void => {
    if (error instanceof StateLostError) lost.abort(error);
    else
      progress.note(`${paint('red', '✗')} The engine met an error, and will try again: ${messageOf(error)}`);
  };

  let server: LoopbackServer | undefined;
  try {
    const workspace = await invocation.workspace();
    let { engine } = workspace;
    let files = noFiles;
    let starting: Promise<Dev> | undefined = undefined;
    server = await serveOnLoopback({
      port,
      engine: () => engine,
      files: () => files,
      site: { folder: builtConsole() },
      user: engine.actor,
      ready: async (changes) => (await starting)?.refresh(changes),
      onError,
    });
    progress.note(`The console and the API are at ${server.url}`);
    starting = startDev(workspace, code, {
      s3: s3OnDemand,
      onAlert: progress.onAlert,
      consoleUrl: server.url,
      slots,
      watcher: progress.watcher,
      onStep,
      onConfig(pending) {
        const rest =
          pending.length > 0 ? ` Start "millrace dev" again for the change of ${pending.join(' and ')}.` : '';
        progress.note(`Reloaded the config.${rest}`);
      },
      onProject({ dags: loaded, mistakes }, running) {
        [engine, dags] = [running, loaded];
        files = { root: workspace.paths.root, dags, mistakes };
        for (const mistake of mistakes) progress.note(`${paint('red', '✗')} ${formatMistake(mistake)}`);
        progress.note(
          dags.size === 0
            ? 'No DAG has loaded. Watching for files.'
            : `Scheduling ${countOf(dags.size, 'DAG')}: ${listOf([...dags.keys()], 10)}`,
        );
      },
      onError,
    });
    const running = await starting;
    await Promise.race([interrupted, stateLost]);
    await running.stop();
    lost.signal.throwIfAborted();
  } finally {
    await server?.close();
    progress.close();
  }
  invocation.show({ stopped: true }, () => 'Stopped. Unfinished runs go on at the next start.');
  return exitCodes.done;
}
