import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../core/base/errors.ts';
import { withNotes } from '../../core/base/notes.ts';
import type { Origin } from '../../core/base/origin.ts';
import { clip } from '../../core/base/words.ts';
import { filledJson } from '../../core/conf/defaults.ts';
import { allTasks, type Graph } from '../../core/graph/graph.ts';
import { isNewRun, phaseOf, type Draft } from '../../core/run/draft.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { joinRun, rerunAll } from '../../core/run/requests.ts';
import { blankRun, originOf, type Request } from '../../core/run/run.ts';
import { hasEnded } from '../../core/run/status.ts';
import { ONCE_RUN } from '../../core/schedule/once.ts';
import { defaultInterval } from '../../core/schedule/schedule.ts';
import { runName } from '../../core/time/names.ts';
import { timedId } from '../../core/time/timeline.ts';
import type { Triggered } from '../../replies/runs.ts';
import type { Engine } from '../context/engine.ts';
import { noteOf } from '../effects/audit.ts';
import { summaryOf } from '../queries/run-summary.ts';
import { acceptConf } from '../reads/accept-conf.ts';
import { loadCode, requireDeployed, type KnownDag } from '../reads/known-dag.ts';
import { readDraft } from '../reads/read-draft.ts';
import { requireEnded, selectTarget, targetAt, type OneRun, type Target } from '../reads/select-runs.ts';
import { AUDITED_CHARACTERS, type NoteOption } from '../records/audit.ts';
import { loadJson, savePayload } from '../records/payloads.ts';
import { runRecords } from '../records/runs.ts';
import { applyRequests } from '../runs/apply-requests.ts';
import { changeRun } from '../runs/change-run.ts';
import { blobPrefixes } from '../store/keys.ts';
import { changedSincePreview, digestOf, readToken, tokenOf, type TokenOption } from '../store/token.ts';
import { reserve } from './reserve.ts';

export interface TriggerOptions extends OneRun, NoteOption, TokenOption {
  /** A JSON object that every task of the run sees as `ctx.conf`. */
  conf?: unknown;
  /** Only say which run it means, and what would become of that. */
  dryRun?: boolean;
}

/** Asks for a whole run. One that is unfinished is joined, and one that has finished runs again. */
export async function trigger(
  engine: Engine,
  dag: KnownDag,
  options: TriggerOptions,
  origin: 'trigger' | 'run' = 'trigger',
): Promise<Triggered> {
  requireDeployed(dag);
  const { graph } = dag;
  const now = engine.clock.now();
  const token = options.token === undefined ? undefined : readToken(options.token);
  const target = chooseTarget(engine, dag, options, token?.id);
  requireEnded(dag, target, now);
  const note = noteOf(engine, options);
  const given = options.conf === undefined ? undefined : await acceptConf(graph.spec, options.conf);

  const ref = { dag: dag.state.id, run: target.run };
  const known = await runRecords.read(engine.table, ref);
  const start = { newest: graph, code: await loadCode(engine, dag), restarts: true };
  const found = await readDraft(engine, known, start);
  const request: Request = { id: token?.id ?? engine.newId(), origin, at: now };
  const blank = blankRun(graph, target.run, target.interval, request);
  let effect = effectOn(found, origin);
  // A run that is named anew for each request is the same to a person, whatever its name.
  const digest = digestOf([
    ref.dag,
    known || target.interval ? target.run : '',
    effect,
    known?.value.request.id,
  ]);
  if (options.dryRun)
    return {
      ...summaryOf(known?.value ?? blank, graph),
      effect,
      token: tokenOf(engine, now, digest, options.token),
    };
  if (known?.value.request.id === request.id) return { ...summaryOf(known.value, graph), effect: 'join' };
  const changed = (): Error => changedSincePreview(`The run ${runName(blank, graph.spec)} of ${ref.dag}`);
  if (token && token.digest !== digest) throw changed();

  // A run that is joined keeps its conf, so only one that starts needs defaults, or has fields that are required.
  const confToStart = async (): Promise<string | undefined> => given ?? acceptConf(graph.spec, undefined);
  await (found && effect === 'join' ? requireSameConf(engine, found, graph, given) : confToStart());

  const reserved = await reserve(engine, dag, target.interval ? [target.interval] : [], {
    action: origin,
    note,
    details: { run: target.run, conf: given && clip(given, AUDITED_CHARACTERS) },
  });
  const { turn = 0 } = reserved.state;
  await applyRequests(engine, reserved, target, turn);
  const apply = async (draft: Draft): Promise<boolean> => {
    const { run } = draft;
    if (run.request.id === request.id && !isNewRun(draft)) return false;
    const meanwhile = effectOn(draft, origin);
    if (token && meanwhile === 'rerun' && effect !== 'rerun') throw changed();
    effect = meanwhile;
    const resumes = effect === 'join';
    if (resumes) await requireSameConf(engine, draft, graph, given);
    const json = resumes ? given : await confToStart();
    const conf = json === undefined ? undefined : await savePayload(engine.blobs, blobPrefixes.conf, json);
    run.request = { ...request, conf: resumes ? (conf ?? run.request.conf) : conf };
    run.notes = withNotes(run, note?.key);
    run.asked.turn = Math.max(run.asked.turn ?? 0, turn);
    if (resumes) joinRun(draft, turn);
    else rerunAll(draft, turn);
    return true;
  };
  const run = await changeRun(engine, ref, { ...start, blank, apply });
  return { ...summaryOf(run ?? blank, graph), effect };
}

function effectOn(draft: Draft | undefined, origin: Origin): Triggered['effect'] {
  return !draft || isNewRun(draft) ? 'start' : isResumed(draft, origin) ? 'join' : 'rerun';
}

/** A run ends without its shadows, but `millrace run` waits for them. So that command also resumes a run with only shadows left. */
function isResumed({ storedStatus: status, wasActive, run }: Draft, origin: Origin): boolean {
  return (
    !hasEnded(status) ||
    (wasActive && status.state === 'success' && origin === 'run' && run.request.origin === 'run')
  );
}

/** The tasks of one pass see one `conf`. Two are the same if they are so with their defaults. */
async function requireSameConf(
  { blobs }: Engine,
  draft: Draft,
  newest: Graph,
  json: string | undefined,
): Promise<void> {
  if (json === undefined) return;
  const { run, graph } = draft;
  const unfinished = allTasks(graph).filter((task) => isUnfinished(phaseOf(draft, task)));
  for (const conf of new Set(
    unfinished.length > 0 ? unfinished.map((task) => originOf(run, task).conf) : [run.request.conf],
  )) {
    const current = filledJson(newest.spec.conf, filledJson(graph.spec.conf, await loadJson(blobs, conf)));
    if (isDeepStrictEqual(JSON.parse(current), JSON.parse(json))) continue;
    throw new InputError(
      `The run ${runName(run, graph.spec)} of ${run.dag} is running with another conf, ${clip(current, 200)}. To start it over, stop it with "millrace cancel ${run.dag} --id ${run.id}", and then ask again.`,
    );
  }
}

/** A run with no interval is named for the token, so that a repeat of the request finds it. */
function chooseTarget(engine: Engine, dag: KnownDag, { date, id }: OneRun, ofToken?: string): Target {
  const { state, graph } = dag;
  const now = engine.clock.now();
  const named = selectTarget(dag, { date, id });
  if (!graph.spec.schedule)
    return named ?? { run: graph.spec.once ? ONCE_RUN : (ofToken ?? timedId(now, engine.newId())) };
  if (named && !named.interval) {
    throw new InputError(
      `${state.id} has a schedule, so each of its runs is an interval. Choose one with --date.`,
    );
  }
  return named ?? targetAt(defaultInterval(state, graph.spec, now));
}

/** Whether a run with no interval got its id from us, and not from a person. */
export function isGeneratedId(id: string): boolean {
  return /^\d{8}T\d{6}Z-\w+$/.test(id);
}
